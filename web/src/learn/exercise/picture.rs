use super::Props;
use yew::prelude::*;
#[component]
pub fn PictureExercise(_: &Props) -> Html {
    Html::default()
}
