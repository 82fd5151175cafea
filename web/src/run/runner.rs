//! Keeps what has been worked out in step with the text and settings, and does the rest a moment at a time.

use super::{
    Moment, Next, PREFIX, RUN, STOP, Update,
    debugging::{self, GOALS, Place, Session, State, flatten},
    engines::{Choice, Engines, Host, refusal},
    form::{Form, Read, key, language_settings},
    limits::{MOMENT_MS, UNASKED_FUEL, UNASKED_MS},
    numbers::{Item, axes, axes_text},
    ptx, tgsi, view,
    work::{Job, Output, Reading, Runnable, Work},
};
use futures_util::{FutureExt, future::LocalBoxFuture};
use opscope_core::{
    analysis::{Block, Image, Settings},
    kernel::{cpu::debug::Scope, limits::DEFAULT_FUEL},
    languages::LanguageId,
    source::{Diagnostics, LineIndex},
};
use std::rc::Rc;

pub const PLAY: &str = "play";
pub const RESET: &str = "reset";
/// Followed by a local index.
pub const FOLLOW: &str = "follow ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Result,
    Debug,
    Wgsl,
}

pub const TABS: [(Tab, &str, &str); 3] =
    [(Tab::Result, "result", "Result"), (Tab::Debug, "debug", "Debug"), (Tab::Wgsl, "wgsl", "WGSL")];

/// Something that takes a run to work out. It stays on screen until the next is there.
pub struct Worked<T> {
    pub last: Option<Result<T, Diagnostics>>,
    pub is_fresh: bool,
}

pub struct Runner {
    pub engines: Rc<Engines>,
    language: LanguageId,
    pub text: String,
    pub lines: LineIndex,
    pub settings: Settings,
    pub source: Read<Box<dyn Runnable>>,
    pub work: Read<Rc<Work>>,
    pub output: Worked<Output>,
    pub findings: Worked<Diagnostics>,
    pub reading: Worked<Reading>,
    pub session: Option<Result<Session, Diagnostics>>,
    place: Option<Place>,
    task: Option<LocalBoxFuture<'static, Done>>,
    /// When work is given up, unless the user has asked for it.
    deadline: Option<f64>,
    pub halt: Option<Halt>,
    pub seconds: f32,
    /// While an animation plays, when its last frame began.
    pub playing: Option<f64>,
    /// Settings for the page to keep.
    kept: Vec<(String, String)>,
}

/// Why nothing more is done until something changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    Asked,
    TookLong,
}

enum Done {
    Ran(Result<Output, Diagnostics>),
    Checked(Result<Diagnostics, Diagnostics>),
    Read(Result<Reading, Diagnostics>),
    Opened(Result<Box<Session>, Diagnostics>),
}

impl<T> Worked<T> {
    const NONE: Self = Self { last: None, is_fresh: false };

    fn new(result: Result<T, Diagnostics>) -> Self {
        Self { last: Some(result), is_fresh: true }
    }

    pub fn value(&self) -> Option<&T> {
        self.last.as_ref()?.as_ref().ok()
    }
}

pub fn engine_choice(form: &mut Form) -> Choice {
    let options =
        [(Choice::Automatic, "auto", "Automatic"), (Choice::Gpu, "gpu", "WebGPU"), (Choice::Cpu, "cpu", "CPU")];
    form.select("engine", "Engine", &options, Choice::Automatic)
}

pub fn wants_checks(form: &mut Form) -> bool {
    form.toggle("check", "Check for races and bad accesses", true)
}

/// The invocation to follow, and whose instructions to stop at.
pub fn followed(form: &mut Form, session: &Session) -> (u32, Scope) {
    let parse = |text: &str| flatten(axes(text, 0)?, session.block, "block").map(|index| index as u32);
    match session.place {
        Place::Pixel(_) => (session.followed, Scope::Invocation),
        Place::Vertices => (form.field("debug.thread", "Vertex", "0", parse), Scope::Invocation),
        Place::Group(_) => {
            let scopes = [(Scope::Invocation, "thread"), (Scope::Warp, "warp"), (Scope::Group, "block")];
            let index = form.field("debug.thread", "Thread", "0 0 0", parse);
            (index, form.select_named("debug.scope", "Step by", &scopes, Scope::Warp))
        }
    }
}

impl Runner {
    pub fn new(host: Rc<dyn Host>) -> Self {
        let settings = Settings::new();
        Self {
            engines: Rc::new(Engines::new(host)),
            language: LanguageId::default(),
            text: String::new(),
            lines: LineIndex::new(""),
            source: Form::read(&settings, |_| Err(refusal("there is no text"))),
            work: Form::read(&settings, |_| Err(refusal("there is no text"))),
            settings,
            output: Worked::NONE,
            findings: Worked::NONE,
            reading: Worked::NONE,
            session: None,
            place: None,
            task: None,
            deadline: None,
            halt: None,
            seconds: 0.0,
            playing: None,
            kept: Vec::new(),
        }
    }

    pub async fn update(&mut self, Update { source, settings, command, breakpoints }: Update) -> Moment {
        let mut is_news = source.is_some() || settings.is_some() || command.is_some();
        if source.is_some() || settings.is_some() {
            self.change(source, settings);
        }
        command.inspect(|command| self.obey(command, &breakpoints));
        let now = self.engines.host.now();
        if let Some(last) = self.playing.filter(|_| self.task.is_none() && self.output.is_fresh) {
            // A hidden tab gets no frames, and no time passes for it.
            (self.seconds, self.playing) = (self.seconds + (now - last).min(500.0) as f32 / 1000.0, Some(now));
            self.expire();
            self.deadline = Some(now + UNASKED_MS);
        }
        is_news |= self.work_until(now + MOMENT_MS).await;
        if self.is_busy() && self.deadline.is_some_and(|deadline| self.engines.host.now() > deadline) {
            self.stop(Halt::TookLong);
            is_news = true;
        }
        let next = match self.playing {
            _ if self.is_busy() => Next::Now,
            Some(_) => Next::Frame,
            None => Next::Never,
        };
        let settings = std::mem::take(&mut self.kept);
        self.settings.extend(settings.clone());
        Moment { screen: is_news.then(|| view::screen(self)), status: view::status(self), next, settings }
    }

    /// The picture of a TGSI text, on the CPU.
    pub async fn render(mut self, text: String, mut settings: Settings) -> Result<Image, String> {
        let plain = [("engine", "cpu"), ("tab", "result"), ("check", "false"), ("pixel", "")];
        settings.extend(plain.map(|(name, value)| (key(name), value.into())));
        self.change(Some((LanguageId::Tgsi, text)), Some(settings));
        self.work_until(self.engines.host.now() + UNASKED_MS).await;
        view::picture_or_reason(&self)
    }

    pub fn tab(&self) -> Tab {
        Form::new(&self.settings).select("tab", "", &TABS, Tab::Result)
    }

    /// The picked pixel, if the picture has it.
    pub fn pixel(&self) -> Option<[u32; 2]> {
        let pixel: [u32; 2] = axes(Form::new(&self.settings).get(&key("pixel"))?, 0).ok()?;
        pixel.iter().zip(self.picture_size()?).all(|(&at, side)| at < side).then_some(pixel)
    }

    /// What the debugger is to be opened on.
    pub fn place(&self, form: &mut Form) -> Option<Place> {
        let middle = self.picture_size().unwrap_or_default().map(|side| side / 2);
        Some(debugging::place(form, self.work.value.as_ref().ok()?, self.pixel().unwrap_or(middle)))
    }

    pub fn is_busy(&self) -> bool {
        self.task.is_some() || self.is_debugger_moving()
    }

    fn picture_size(&self) -> Option<[u32; 2]> {
        match **self.work.value.as_ref().ok()? {
            Work::Picture { size, .. } => Some(size),
            Work::Compute(_) => None,
        }
    }

    fn session(&mut self) -> Option<&mut Session> {
        self.session.as_mut()?.as_mut().ok()
    }

    fn is_debugger_moving(&self) -> bool {
        self.tab() == Tab::Debug && matches!(self.session, Some(Ok(Session { state: State::Moving, .. })))
    }

    fn change(&mut self, source: Option<(LanguageId, String)>, settings: Option<Settings>) {
        let old = settings.map_or(self.settings.clone(), |new| std::mem::replace(&mut self.settings, new));
        let is_read_otherwise = !language_settings(&old).eq(language_settings(&self.settings));
        let is_new_source = source.is_some() || is_read_otherwise || self.source.is_changed(&old, &self.settings);
        let is_new_work = is_new_source || self.work.is_changed(&old, &self.settings);
        let differs = |name| old.get(&key(name)) != self.settings.get(&key(name));
        let [time, engine, tab, pixel, check] = ["time", "engine", "tab", "pixel", "check"].map(differs);
        if let Some((language, text)) = source {
            (self.language, self.lines, self.text) = (language, LineIndex::new(&text), text);
        }
        if is_new_source {
            self.open_source();
        }
        if is_new_work {
            self.configure();
        }
        if time {
            let given = Form::new(&self.settings).get(&key("time")).and_then(|text| Item::F32.parse(text).ok());
            (self.seconds, self.playing) = (f32::from_bits(given.unwrap_or(0) as u32), None);
        }
        if is_new_work || time {
            self.session = None;
        }
        if is_new_work || time || engine {
            self.start_again();
        }
        if self.tab() != Tab::Result || self.work.value.as_ref().is_ok_and(|work| !work.is_animated()) {
            self.pause_animation();
        }
        self.reading.is_fresh &= !pixel;
        let place = self.place(&mut Form::new(&self.settings));
        let is_elsewhere = std::mem::replace(&mut self.place, place) != place;
        if is_elsewhere {
            self.session = None;
        }
        if is_new_work || time || engine || tab || pixel || check || is_elsewhere {
            (self.task, self.halt, self.deadline) = (None, None, Some(self.engines.host.now() + UNASKED_MS));
        }
        self.follow(None);
    }

    /// Whatever has places in the old text goes; a picture or a buffer stays until the next.
    fn open_source(&mut self) {
        let open = if self.language == LanguageId::Ptx { ptx::open } else { tgsi::open };
        self.source = Form::read(&self.settings, |form| open(&self.text, form));
        (self.findings, self.reading) = (Worked::NONE, Worked::NONE);
        self.output.last.take_if(|last| last.is_err());
        if let Some(Ok(output)) = &mut self.output.last {
            (output.faults, output.account) = Default::default();
        }
    }

    fn configure(&mut self) {
        match &self.source.value {
            Ok(source) => self.work = Form::read(&self.settings, |form| source.configure(form).map(Rc::new)),
            // The form stays as it is while a line is half typed.
            Err(errors) => self.work.value = Err(errors.clone()),
        }
    }

    fn start_again(&mut self) {
        self.engines.gpu_failure.take();
        self.expire();
    }

    fn expire(&mut self) {
        (self.task, self.halt) = (None, None);
        (self.output.is_fresh, self.findings.is_fresh, self.reading.is_fresh) = (false, false, false);
    }

    fn obey(&mut self, command: &str, breakpoints: &[u32]) {
        match command {
            RUN => {
                self.start_again();
                self.deadline = None;
            }
            STOP => self.stop(Halt::Asked),
            PLAY if self.playing.is_some() => self.pause_animation(),
            PLAY => {
                let now = self.engines.host.now();
                (self.playing, self.deadline, self.session, self.halt) =
                    (Some(now), Some(now + UNASKED_MS), None, None);
            }
            RESET => {
                let lasting = ["tab", "engine", "kernel"].map(key);
                let is_input = |(key, _): &(String, String)| key.starts_with(PREFIX) && !lasting.contains(key);
                let (inputs, settings): (Settings, Settings) = self.settings.clone().into_iter().partition(is_input);
                self.kept.extend(inputs.into_keys().map(|key| (key, String::new())));
                self.change(None, Some(settings));
            }
            _ => self.follow(command.strip_prefix(FOLLOW).and_then(|index| index.parse().ok())),
        }
        let breakpoints: Vec<_> = breakpoints.iter().filter_map(|&line| self.lines.line_span(line)).collect();
        if let (Some(&(goal, ..)), Some(session)) = (GOALS.iter().find(|goal| goal.1 == command), self.session()) {
            session.start(goal, &breakpoints);
            (self.deadline, self.halt) = (None, None);
        }
    }

    /// Follows an invocation, or else the one that the settings name.
    fn follow(&mut self, index: Option<u32>) {
        let Some(Ok(session)) = &mut self.session else { return };
        let (named, scope) = followed(&mut Form::new(&self.settings), session);
        session.follow(index.unwrap_or(named), scope);
        self.keep_followed();
    }

    fn keep_followed(&mut self) {
        let Some(Ok(session)) = &self.session else { return };
        if followed(&mut Form::new(&self.settings), session).0 != session.followed {
            let axes = if session.place == Place::Vertices { 1 } else { 3 };
            self.kept.push((key("debug.thread"), axes_text(&session.local_id(session.followed)[..axes])));
        }
    }

    fn stop(&mut self, why: Halt) {
        if self.task.take().is_some() && (self.playing.is_none() || why == Halt::TookLong) {
            self.halt = Some(why);
        }
        if let Some(session) = self.session().filter(|session| session.state == State::Moving) {
            session.state = State::Interrupted;
        }
        self.pause_animation();
    }

    /// The time is rounded as it is shown, and the picture drawn again, so that a link gives the same one.
    fn pause_animation(&mut self) {
        if self.playing.take().is_some() {
            self.seconds = (self.seconds * 100.0).round() / 100.0;
            self.kept.push((key("time"), self.seconds.to_string()));
            (self.task, self.output.is_fresh, self.reading.is_fresh) = (None, false, false);
        }
    }

    /// Returns whether anything was finished.
    async fn work_until(&mut self, until: f64) -> bool {
        let (engines, mut is_news) = (self.engines.clone(), false);
        loop {
            if self.is_debugger_moving() {
                if !self.session().is_some_and(|session| session.advance(&*engines.host, until)) {
                    return is_news;
                }
                self.keep_followed();
                is_news = true;
            }
            self.task = self.task.take().or_else(|| self.next_task());
            // What has been finished is shown before anything else is waited for.
            let Some(task) = self.task.as_mut().filter(|_| !is_news || engines.host.now() < until) else {
                return is_news;
            };
            match engines.drive(task, until).await {
                None => return is_news,
                Some(Done::Ran(output)) => self.output = Worked::new(output),
                Some(Done::Checked(findings)) => self.findings = Worked::new(findings),
                Some(Done::Read(reading)) => self.reading = Worked::new(reading),
                Some(Done::Opened(session)) => {
                    self.session = Some(session.map(|session| *session));
                    self.follow(None);
                }
            }
            (self.task, is_news) = (None, true);
        }
    }

    /// The first thing that the open tab lacks.
    fn next_task(&self) -> Option<LocalBoxFuture<'static, Done>> {
        let work = self.work.value.as_ref().ok().filter(|_| self.halt.is_none())?.clone();
        let fuel = if self.deadline.is_some() { UNASKED_FUEL } else { DEFAULT_FUEL };
        let job = Job { work, fuel, seconds: self.seconds, engines: self.engines.clone() };
        let form = &mut Form::new(&self.settings);
        let (choice, has_run) =
            (engine_choice(form), self.output.value().is_some_and(|output| output.faults.is_empty()));
        self.engines.progress.set(None);
        Some(match (self.tab(), self.place?, self.pixel()) {
            (Tab::Debug, place, _) if self.session.is_none() => {
                Session::open(job, place).map(|session| Done::Opened(session.map(Box::new))).boxed_local()
            }
            (Tab::Result, ..) | (Tab::Debug, Place::Pixel(_), _) if !self.output.is_fresh => {
                job.run(choice).map(Done::Ran).boxed_local()
            }
            (Tab::Result, _, Some(pixel)) if !self.reading.is_fresh => job.read(pixel).map(Done::Read).boxed_local(),
            (Tab::Result, ..) if !self.findings.is_fresh && has_run && self.playing.is_none() && wants_checks(form) => {
                job.check().map(Done::Checked).boxed_local()
            }
            _ => return None,
        })
    }

    /// The forms that say what runs.
    pub fn inputs(&self) -> impl Iterator<Item = Block> {
        self.source.blocks.iter().chain(&self.work.blocks).cloned()
    }
}
