//! A graph as a column of boxes, with forward jumps to the right and backward ones to the left.

use super::Wiring;
use opscope_core::{
    analysis::{Edge, Graph, Node},
    source::{Action, FileId},
};
use std::collections::BinaryHeap;
use yew::prelude::*;

const BOX_WIDTH: i32 = 300;
const BOX_HEIGHT: i32 = 46;
const PITCH: i32 = 74;
const LANE_WIDTH: i32 = 14;
/// Room beyond the outermost lane, for labels.
const MARGIN: i32 = 90;
const LETTERS_IN_BOX: usize = 38;

pub fn view(graph: &Graph, wiring: &Wiring) -> Html {
    let lanes = lanes(&graph.edges);
    let reach = |side: i32| lanes.iter().map(|lane| lane * side).max().unwrap_or(0).max(0) * LANE_WIDTH + MARGIN;
    let (width, height) = (reach(-1) + BOX_WIDTH + reach(1), graph.nodes.len() as i32 * PITCH);
    let node = |(index, node): (usize, &Node)| {
        let short = |text: &str| text.chars().take(LETTERS_IN_BOX).collect::<String>();
        html! {
            <g class={classes!("node", wiring.lit_class(Some(node.span)))}
                transform={format!("translate(0 {})", index as i32 * PITCH)}
                onmouseenter={wiring.light(Some(node.span))} onmouseleave={wiring.light(None)}
                onclick={wiring.act(&Action::Reveal(FileId::MAIN, node.span))}>
                <rect width={BOX_WIDTH.to_string()} height={BOX_HEIGHT.to_string()} rx="6" />
                <text x="10" y="19" class="title">{short(&node.title)}</text>
                <text x="10" y="36">{short(&node.text)}</text>
            </g>
        }
    };
    let title = |index: u32| graph.nodes.get(index as usize).map_or("", |node| &node.title);
    let spoken =
        |edge: &Edge| html! { <li>{format!("{} to {} {}", title(edge.from), title(edge.to), edge.label)}</li> };
    html! {
        <div class="graph" tabindex="0">
            <svg aria-hidden="true" width={width.to_string()} height={height.to_string()}
                viewBox={format!("{} -2 {width} {height}", -reach(-1))}>
                <marker id="arrow" markerWidth="7" markerHeight="6" refX="6" refY="3" orient="auto">
                    <path d="M0 0L7 3L0 6z" />
                </marker>
                {for graph.edges.iter().zip(&lanes).map(|(edge, &lane)| arrow(edge, lane))}
                {for graph.nodes.iter().enumerate().map(node)}
            </svg>
            <ul class="spoken">{for graph.edges.iter().map(spoken)}</ul>
        </div>
    }
}

fn arrow(edge: &Edge, lane: i32) -> Html {
    let (from, to) = (edge.from as i32 * PITCH, edge.to as i32 * PITCH);
    let (path, x, y) = if lane == 0 {
        (format!("M{} {}V{to}", BOX_WIDTH / 2, from + BOX_HEIGHT), BOX_WIDTH / 2 + 8, from + BOX_HEIGHT + 16)
    } else {
        let (side, leave) = (if lane > 0 { BOX_WIDTH } else { 0 }, from + BOX_HEIGHT - 10);
        let turn = side + (lane + lane.signum()) * LANE_WIDTH;
        (format!("M{side} {leave}H{turn}V{}H{side}", to + 12), side + 4 * lane.signum(), leave + 14)
    };
    html! {
        <g class="edge">
            <path d={path} marker-end="url(#arrow)" />
            <text x={x.to_string()} y={y.to_string()} text-anchor={if lane < 0 { "end" } else { "start" }}>{&edge.label}</text>
        </g>
    }
}

/// Each edge's lane: 0 straight down, positive to the right, negative to the left. Short jumps stay innermost.
fn lanes(edges: &[Edge]) -> Vec<i32> {
    let ends = |edge: &Edge| (edge.from.min(edge.to), edge.from.max(edge.to));
    let jumps = edges.iter().enumerate().filter(|(_, edge)| edge.to != edge.from + 1);
    // A heap sort is less to download than `slice::sort`.
    let jumps: BinaryHeap<_> = jumps.map(|(index, edge)| (edge.from.abs_diff(edge.to), index)).collect();
    let mut lanes = vec![0; edges.len()];
    for (_, index) in jumps.into_sorted_vec() {
        let edge = &edges[index];
        let (side, (top, bottom)) = (if edge.to > edge.from { 1 } else { -1 }, ends(edge));
        let beside = edges.iter().zip(&lanes).filter(|(other, _)| ends(other).0 <= bottom && top <= ends(other).1);
        lanes[index] = side * (beside.map(|(_, lane)| lane * side).max().unwrap_or(0).max(0) + 1);
    }
    lanes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jumps_that_overlap_get_lanes_of_their_own() {
        let edges = [(0, 1), (0, 5), (1, 3), (3, 1), (4, 4), (6, 8)];
        assert_eq!(lanes(&edges.map(|(from, to)| Edge { from, to, label: String::new() })), [0, 2, 1, -1, -1, 1]);
    }
}
