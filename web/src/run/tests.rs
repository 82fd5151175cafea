//! The worker, driven as the page drives it.

use super::{
    engines::{Alone, Host},
    gpu::{Delivery, Order},
    *,
};
use futures_util::future::{LocalBoxFuture, pending};
use opscope_core::{
    analysis::{Block, Cell},
    languages::LanguageId,
};

const GRADIENT: &str = "FRAG\nDCL IN[0], GENERIC[0], PERSPECTIVE\nDCL OUT[0], COLOR\nDCL CONST[0][0]\n\
    MUL OUT[0], IN[0], CONST[0][0]\nEND";
const ENDLESS: &str =
    "COMP\nDCL BUFFER[0]\nDCL TEMP[0]\nBGNLOOP\nLOAD TEMP[0].x, BUFFER[0], TEMP[0].xxxx\nENDLOOP\nEND";
const SAXPY: &str = include_str!("../../../static/examples/ptx/saxpy.ptx");
const RACE: &str = include_str!("../../../static/examples/tgsi/race.tgsi");

/// Odd lanes and even ones part at line 6 and meet at line 11.
const FORK: &str = ".version 8.0\n.target sm_75\n.address_size 64
.entry fork(.param .u64 out) { .reg .u32 %t, %v; .reg .u64 %p; .reg .pred %odd; .reg .f32 %f;
  mov.u32 %t, %tid.x; and.b32 %v, %t, 1; setp.eq.u32 %odd, %v, 1;
  @%odd bra ODD;
  mov.u32 %v, 20;
  bra JOIN;
ODD:
  mov.u32 %v, 31;
JOIN: ld.param.u64 %p, [out]; mad.wide.u32 %p, %t, 4, %p;
  st.global.u32 [%p], %v;
  sqrt.rn.f32 %f, 0fBF800000;
  ret;
}";

struct Page {
    runner: Runner,
    settings: Settings,
    breakpoints: Vec<u32>,
    screen: Screen,
    status: String,
    next: Next,
}

fn settings(pairs: &[(&str, &str)]) -> Settings {
    pairs.iter().map(|&(name, value)| (form::key(name), value.into())).collect()
}

impl Page {
    fn open(text: &str, pairs: &[(&str, &str)]) -> Self {
        let mut page = Self::start(Rc::new(Alone::default()), text, pairs);
        page.settle();
        page
    }

    fn start(host: Rc<dyn Host>, text: &str, pairs: &[(&str, &str)]) -> Self {
        let (breakpoints, screen, status, next) = Default::default();
        let mut page = Self { runner: Runner::new(host), settings: settings(pairs), breakpoints, screen, status, next };
        page.edit(text);
        page
    }

    fn edit(&mut self, text: &str) {
        let language = if text.contains(".entry") { LanguageId::Ptx } else { LanguageId::Tgsi };
        let settings = Some(self.settings.clone());
        self.send(Update { source: Some((language, text.into())), settings, ..Update::default() });
    }

    fn send(&mut self, update: Update) {
        let update = Update { breakpoints: self.breakpoints.clone(), ..update };
        let moment = self.runner.update(update).now_or_never().unwrap();
        self.screen = moment.screen.unwrap_or(std::mem::take(&mut self.screen));
        (self.status, self.next) = (moment.status, moment.next);
        if !moment.settings.is_empty() {
            self.settings.extend(moment.settings);
            self.set(&[]);
        }
    }

    fn settle(&mut self) {
        while self.next == Next::Now {
            self.send(Update::default());
        }
    }

    fn set(&mut self, pairs: &[(&str, &str)]) {
        self.settings.extend(settings(pairs));
        self.send(Update { settings: Some(self.settings.clone()), ..Update::default() });
        self.settle();
    }

    fn command(&mut self, command: &str) {
        self.send(Update { command: Some(command.into()), ..Update::default() });
        self.settle();
    }

    fn image(&self) -> &Image {
        let image =
            self.screen.main.iter().find_map(|block| if let Block::Image(it) = &**block { Some(it) } else { None });
        image.unwrap_or_else(|| panic!("no image in:\n{}", self.text()))
    }

    /// Both columns, with a line for each block or row.
    fn text(&self) -> String {
        let cell = |cell: &Cell| {
            let (Cell::Text(text) | Cell::Code(text) | Cell::Link(text, _)) = cell;
            text.clone()
        };
        let lines = |block: &Rc<Block>| match &**block {
            Block::Heading(text) | Block::Text(text) | Block::Notice(_, text) | Block::Code(text) => vec![text.clone()],
            Block::Table(table) => {
                table.rows.iter().map(|row| row.cells.iter().map(cell).collect::<Vec<_>>().join(" ")).collect()
            }
            Block::Buttons(group) => group.buttons.iter().filter_map(|button| button.hint.clone()).collect(),
            Block::Lines(lines) => lines.iter().map(|line| line.0.clone()).collect(),
            _ => Vec::new(),
        };
        self.screen.main.iter().chain(&self.screen.side).flat_map(lines).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    fn shows(&self, wanted: &str) {
        assert!(self.text().contains(wanted), "no {wanted:?} in:\n{}", self.text());
    }
}

#[test]
fn a_picture_follows_its_constants_and_a_pixel_can_be_read() {
    let mut page = Page::open(GRADIENT, &[("size", "16"), ("pixel", "15 0")]);
    assert!(page.status.starts_with("Ran on the CPU") && page.status.ends_with("because there is no GPU."));
    page.shows("OUT[0] 0.96875 0.015625 0.0 1.0\ndrawn 247 4 0 255");
    page.set(&[("FRAG.CONST[0][0].x", "0.5")]);
    assert_eq!(page.image().rgba[15 * 4..][..4], [124, 4, 0, 255]);
    page.set(&[("FRAG.CONST[0][0].x", "half")]);
    page.shows("x: `half` is no number of 32 bits");
}

#[test]
fn a_broken_text_keeps_its_last_picture_faded() {
    let mut page = Page::open(GRADIENT, &[("size", "16")]);
    page.edit(&GRADIENT.replace("MUL", "MU"));
    page.shows("This cannot run\n5 ");
    assert_eq!((page.image().rgba[3], page.status.as_str()), (85, ""));
}

#[test]
fn a_paused_animation_keeps_the_time_of_its_picture() {
    let animated = [("size", "16"), ("FRAG.CONST[0][0]", "time")];
    let mut page = Page::open(GRADIENT, &animated);
    assert_eq!(page.next, Next::Never, "nothing plays unasked");
    let first = page.image().clone();
    page.command(runner::PLAY);
    (0..20).for_each(|_| page.send(Update::default()));
    page.command(runner::PLAY);
    assert!(page.next == Next::Never && *page.image() != first);
    assert_eq!(render(GRADIENT.into(), page.settings.clone()).unwrap().rgba, page.image().rgba);
}

#[test]
fn the_launch_form_fills_buffers() {
    let launch =
        [("grid", "1"), ("block", "4"), ("arg0", "3"), ("arg1", "10"), ("arg2.count", "4"), ("arg3.count", "4")];
    let mut page = Page::open(SAXPY, &launch);
    page.shows("0 0.0 11.0 22.0 3.0");
    page.set(&[("arg2.fill", "values"), ("arg2.values", "0.5, -1"), ("arg3.fill", "file:AACAPwAAAEAAAEBA")]);
    page.shows("0 6.0 -8.0 8.0\n");
    page.set(&[("arg3.show", "hex")]);
    page.shows("0 40c00000 c1000000 41000000\n");
    page.set(&[("arg0", "4")]);
    page.shows("The run ended early");
    page.set(&[("arg2.count", "4000000000")]);
    page.shows("over the page's limit of 64 MiB");
    page.command(runner::RESET);
    page.shows("0 0.0 3.0 6.0 9.0");
    assert_eq!(page.settings["run.arg2.count"], "");
}

#[test]
fn a_kernel_in_a_log_is_debugged_at_its_own_lines() {
    let page = Page::open(&format!("$ nvcc --ptx fork.cu\n$ cat fork.ptx\n{FORK}\n$ exit"), &[("tab", "debug")]);
    page.shows("At the start: line 7 is next");
}

#[test]
fn a_race_is_found_without_being_asked_for() {
    let page = Page::open(RACE, &[("COMP.grid", "1")]);
    page.shows("The check found");
    page.shows("of block (0, 0, 0)");
    assert!(!Page::open(RACE, &[("COMP.grid", "1"), ("check", "false")]).text().contains("The check found"));
}

/// Its GPU never answers, and each wait for it takes a second.
#[derive(Default)]
struct Hanging(std::cell::Cell<f64>);

impl Host for Hanging {
    fn now(&self) -> f64 {
        self.0.get()
    }

    fn tick(&self) -> LocalBoxFuture<'static, ()> {
        self.0.update(|now| now + 1000.0);
        Box::pin(async {})
    }

    fn gpu(&self, _: Order) -> LocalBoxFuture<'static, Delivery> {
        Box::pin(pending())
    }
}

#[test]
fn only_a_run_that_was_asked_for_goes_on_until_it_is_stopped() {
    let mut page = Page::start(Rc::new(Hanging::default()), ENDLESS, &[]);
    page.settle();
    page.shows("The run was stopped after 10 seconds.");
    page.send(Update { command: Some(RUN.into()), ..Update::default() });
    (0..50).for_each(|_| page.send(Update::default()));
    assert_eq!((page.next, page.status.as_str()), (Next::Now, "Running…"));
    page.command(STOP);
    page.shows("The run was stopped.");
}

#[test]
fn the_debugger_shows_a_warp_part_and_steps_back() {
    let mut page = Page::open(FORK, &[("tab", "debug"), ("grid", "1"), ("block", "32")]);
    page.shows("At the start: line 5 is next");
    page.breakpoints = vec![10];
    page.command("continue");
    page.shows("At the breakpoint on line 10");
    page.shows("active mask `0xaaaaaaaa`");
    page.command("follow 3");
    assert_eq!(page.settings["run.debug.thread"], "3 0 0");
    page.command("step");
    page.shows("%v 31 ● 0000001f");
    page.command("back");
    page.shows("%v 1 00000001");
    page.command("nan");
    page.shows("Line 13 gave a NaN");
    page.set(&[("debug.block", "1")]);
    page.shows("(1, 0, 0) is outside the grid of 1 × 1 × 1");
}

#[test]
fn a_pixel_is_debugged_in_its_own_lane() {
    let mut page = Page::open(GRADIENT, &[("size", "16"), ("pixel", "15 0"), ("tab", "debug")]);
    page.command("step");
    page.shows("Line 6 is next · pixel (15, 0)");
    page.shows("IN[0] 0.96875 0.03125 0 1.0\nOUT[0] 0.96875 ● 0.015625 ● 0 ● 1.0 ●");
}

#[test]
fn wgsl_has_the_source_or_says_why_there_is_none() {
    Page::open(GRADIENT, &[("tab", "wgsl")]).shows("// 5: MUL OUT[0], IN[0], CONST[0][0]");
    let doubles = SAXPY.replace(".f32", ".f64");
    Page::open(&doubles, &[("tab", "wgsl")]).shows("There is no WGSL for this");
}

#[test]
fn no_setting_makes_the_worker_panic() {
    let values =
        ["", "0", "1", "-1", "3 2 1 0", "4294967295", "nan", "é", "file:", "file:0:AAAA", "file:9:AAAA", "file"];
    let words = ["values", "random", "rgba", "grey", "f16", "u8", "debug", "mixed", "vertices", "false"];
    let mut random = fastrand::Rng::with_seed(5);
    for (text, small) in [(GRADIENT, ("size", "16")), (FORK, ("grid", "1"))] {
        let mut page = Page::open(text, &[small]);
        for _ in 0..60 {
            let forms = page.screen.main.iter().chain(&page.screen.side);
            let controls = forms.flat_map(|block| if let Block::Form(it) = &**block { &it[..] } else { &[] });
            let names = controls.map(|control| control.key[PREFIX.len()..].to_owned()).chain(["pixel".into()]);
            let name = random.choice(names.filter(|name| name != small.0).collect::<Vec<_>>()).unwrap();
            let value = if random.bool() { random.choice(values) } else { random.choice(words) };
            page.set(&[(&name, value.unwrap()), ("tab", random.choice(["result", "debug"]).unwrap())]);
            if page.text().contains("cannot run") {
                page.set(&[(&name, "")]);
            }
        }
    }
}
