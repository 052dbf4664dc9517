//! Random valid graphs over the shaders of tests/graphs/random.wgsl, as data and as RON.

use fastrand::Rng;

/// The side of a texture's first mip.
const SIDE: usize = 5;

pub struct Graph {
    /// The ports come first.
    pub resources: Vec<Resource>,
    pub ports: usize,
    pub passes: Vec<Pass>,
}

#[derive(Clone)]
pub struct Resource {
    pub name: String,
    pub is_texture: bool,
    /// The elements of each mip. A buffer has one.
    pub lengths: Vec<usize>,
    pub init: u32,
    pub persistent: bool,
    /// Whenever the param `epoch` changes.
    pub resets: bool,
    /// No pass that is yet to be made may write it.
    read_only: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct View {
    pub resource: usize,
    pub mip: Option<usize>,
    pub version: Version,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Current,
    Previous,
    Next,
}

pub struct Pass {
    pub name: String,
    /// It is enabled in the frames that are multiples of this.
    pub every: u64,
    pub once: bool,
    /// The target and the source.
    pub fallback: Option<(View, View)>,
    pub kind: Kind,
}

pub enum Kind {
    Write(Action, View),
    Use(Graph, Vec<View>),
    Repeat(u32, Vec<Pass>),
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Without a source it scrambles its target in place.
    Mix {
        from: Option<View>,
        stride: usize,
        salt: u32,
    },
    Copy(View),
    Clear(Option<u32>),
}

impl Graph {
    /// What can be toggled.
    pub fn paths(&self, prefix: &str) -> Vec<String> {
        paths(&self.passes, prefix)
    }
}

fn paths(passes: &[Pass], prefix: &str) -> Vec<String> {
    let with_inner = |pass: &Pass| {
        let path = format!("{prefix}{}", pass.name);
        let inner = match &pass.kind {
            Kind::Write(..) => Vec::new(),
            Kind::Use(graph, _) => graph.paths(&format!("{path}/")),
            Kind::Repeat(count, passes) => {
                (0..*count).flat_map(|round| paths(passes, &format!("{path}[{round}]/"))).collect()
            }
        };
        [vec![path], inner].concat()
    };
    passes.iter().flat_map(with_inner).collect()
}

pub struct Generator {
    pub random: Rng,
    /// Names and texts, with the top graph last.
    pub files: Vec<(String, String)>,
    seed: u64,
    names: u32,
}

/// Where passes are being made.
struct Scope {
    resources: Vec<Resource>,
    depth: u32,
    in_repeat: bool,
    /// Passes often share a target, so that draws are merged and writes hide each other.
    last_target: Option<View>,
}

impl Scope {
    fn spell(&self, view: View) -> String {
        let name = format!(
            "{}{}",
            self.resources[view.resource].name,
            view.mip.map(|mip| format!(".mip({mip})")).unwrap_or_default()
        );
        match view.version {
            Version::Current => format!("\"{name}\""),
            Version::Previous => format!("\"previous({name})\""),
            Version::Next => format!("\"next({name})\""),
        }
    }
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), files: Vec::new(), seed, names: 0 }
    }

    pub fn top(&mut self) -> Graph {
        self.graph("g.ron", Vec::new(), 0)
    }

    /// State and toggles outlast a save, so no two graphs share a name.
    fn name(&mut self, letter: char) -> String {
        self.names += 1;
        format!("{letter}{}_{}", self.names, self.seed)
    }

    fn one_in(&mut self, times: u8) -> bool {
        self.random.u8(..times) == 0
    }

    fn resource(&mut self, persistent: bool) -> Resource {
        let is_texture = self.random.bool();
        let lengths = match (is_texture, self.random.bool()) {
            (true, true) => (0..3).map(|mip| (SIDE >> mip).pow(2)).collect(),
            (true, false) => vec![SIDE * SIDE],
            (false, long) => vec![if long { 7 } else { 3 }],
        };
        let (init, resets) = (self.random.u32(..3) * 11, persistent && self.random.bool());
        Resource { name: self.name('r'), is_texture, lengths, init, persistent, resets, read_only: false }
    }

    fn graph(&mut self, file: &str, ports: Vec<Resource>, depth: u32) -> Graph {
        let (count, mut scope) = (ports.len(), Scope { resources: ports, depth, in_repeat: false, last_target: None });
        for _ in 0..if depth == 0 { self.random.u8(3..8) } else { self.random.u8(1..3) } {
            let persistent = self.one_in(3);
            scope.resources.push(self.resource(persistent));
        }
        let length = if depth == 0 { self.random.u8(4..14) } else { self.random.u8(1..4) };
        let (passes, texts): (Vec<_>, String) = (0..length).map(|_| self.pass(&mut scope)).collect();
        let declare = |resource: &Resource| {
            let Resource { name, lengths, init, persistent, .. } = resource;
            let kind = match resource.is_texture {
                true => format!("Texture(format: R32Uint, size: ({SIDE}, {SIDE}), mips: {}", lengths.len()),
                false => format!("Buffer(count: {}", lengths[0]),
            };
            format!(
                "\"{name}\": {kind}, init: {init}, persistent: {persistent}, reset_on: [{}]),\n",
                if resource.resets { "epoch" } else { "" }
            )
        };
        let (ports, own) = scope.resources.split_at(count);
        let (ports, own): (Vec<_>, String) =
            (ports.iter().map(|port| &port.name).collect(), own.iter().map(declare).collect());
        let params = r#"{"knob": Int(default: 0), "epoch": Int(default: 0)}"#;
        self.files.push((
            file.to_owned(),
            format!("Graph(ports: {ports:?}, params: {params}, resources: {{\n{own}}}, passes: [\n{texts}])"),
        ));
        Graph { resources: scope.resources, ports: count, passes }
    }

    fn view(&mut self, scope: &Scope, fits: impl Fn(&Resource) -> bool, version: Version) -> Option<View> {
        let candidates: Vec<_> = (0..scope.resources.len()).filter(|at| fits(&scope.resources[*at])).collect();
        let resource = self.random.choice(candidates)?;
        let Resource { lengths, persistent, read_only, .. } = &scope.resources[resource];
        let mip = (lengths.len() > 1 && !self.one_in(3)).then(|| self.random.usize(..lengths.len()));
        let allowed = if version == Version::Next { !read_only } else { *persistent };
        Some(View { resource, mip, version: if allowed && self.one_in(3) { version } else { Version::Current } })
    }

    fn pass(&mut self, scope: &mut Scope) -> (Pass, String) {
        let (name, every) = (self.name('p'), if self.one_in(6) { self.random.u64(2..4) } else { 1 });
        let mut to = self.view(scope, |resource| !resource.read_only, Version::Next).expect("a graph owns a resource");
        to = scope.last_target.filter(|_| self.one_in(3)).unwrap_or(to);
        scope.last_target = Some(to);
        let (mut run, mut fallback) = ("Always", None);
        let (kind, text) = match self.random.u8(..12) {
            0 if scope.depth < 2 => self.subgraph(scope),
            1 if !scope.in_repeat => {
                scope.in_repeat = true;
                let (passes, texts): (Vec<_>, String) = (0..self.random.u8(1..3)).map(|_| self.pass(scope)).collect();
                scope.in_repeat = false;
                let count = self.random.u32(..4);
                (Kind::Repeat(count, passes), format!("Repeat(count: {count}, index: \"round\", passes: [\n{texts}]"))
            }
            // As the only writer of its target, and no reader of it, it gives what it would if it always ran.
            2 | 3 if !scope.in_repeat => {
                let own = Resource { read_only: true, ..self.resource(true) };
                (to, run) =
                    (View { resource: scope.resources.len(), mip: None, version: Version::Current }, "OnChange");
                scope.resources.push(own);
                self.write(scope, to, false)
            }
            _ => {
                run = if scope.resources[to.resource].persistent && self.one_in(3) { "Once" } else { run };
                self.write(scope, to, true)
            }
        };
        let mut fields = format!("name: \"{name}\", run: {run}, enabled: \"frame % {every} == 0\"");
        if run != "OnChange" && self.one_in(4) {
            let target = View { mip: None, version: Version::Current, ..to };
            let Resource { is_texture, name, .. } = &scope.resources[to.resource];
            let source =
                self.view(scope, |other| other.is_texture == *is_texture && other.name != *name, Version::Previous);
            fallback = source.map(|source| (target, source));
            fields.extend(
                source.map(|source| format!(", fallback: {{{}: {}}}", scope.spell(target), scope.spell(source))),
            );
        }
        (Pass { name, every, once: run == "Once", fallback, kind }, format!("{text}, {fields}),\n"))
    }

    fn subgraph(&mut self, scope: &Scope) -> (Kind, String) {
        let (mut ports, mut views, mut bind) = (Vec::new(), Vec::<View>::new(), String::new());
        for version in [Version::Next, Version::Previous, Version::Next] {
            let taken = |other: &Resource| views.iter().any(|view| scope.resources[view.resource].name == other.name);
            let Some(view) = self.view(scope, |other| !taken(other), version).map(|view| View { mip: None, ..view })
            else {
                break;
            };
            let outer = scope.resources[view.resource].clone();
            let (persistent, read_only) = (
                outer.persistent && view.version == Version::Current,
                outer.read_only || view.version == Version::Previous,
            );
            let port = Resource { name: self.name('i'), persistent, read_only, ..outer };
            bind += &format!("\"{}\": {},", port.name, scope.spell(view));
            ports.push(port);
            views.push(view);
        }
        let file = self.name('g') + ".ron";
        let text = format!(r#"Use(graph: "{file}", bind: {{{bind}}}, set: {{"knob": "knob", "epoch": "epoch"}}"#);
        (Kind::Use(self.graph(&file, ports, scope.depth + 1), views), text)
    }

    fn write(&mut self, scope: &Scope, mut to: View, may_read_target: bool) -> (Kind, String) {
        let target = &scope.resources[to.resource];
        let choice = self.random.u8(..8);
        let fits = |other: &Resource| {
            (may_read_target || other.name != target.name) && (choice != 0 || other.is_texture == target.is_texture)
        };
        let Some(from) = self.view(scope, fits, Version::Previous).filter(|_| choice != 1) else {
            let value = self.random.bool().then(|| self.random.u32(..99));
            let field = value.map(|value| format!(", value: {value}")).unwrap_or_default();
            return (Kind::Write(Action::Clear(value), to), format!("Clear(target: {}{field}", scope.spell(to)));
        };
        if choice != 0 && target.lengths.len() > 1 {
            to.mip = to.mip.or(Some(0));
        }
        let apart = from.mip.zip(to.mip).is_some_and(|(from, to)| from != to);
        if from.resource == to.resource && from.version == Version::Current && !apart {
            to.version = Version::Next;
        }
        let (source, sink) = (scope.spell(from), scope.spell(to));
        if choice == 0 {
            return (Kind::Write(Action::Copy(from), to), format!("Copy(from: {source}, to: {sink}"));
        }
        let (stride, salt) = (*self.random.choice(&[1, 1, 2, 3]).unwrap(), self.random.u32(..20));
        let in_place = choice == 2 && !target.is_texture && may_read_target;
        let [reads, writes] =
            [from, to].map(|view| if scope.resources[view.resource].is_texture { "texels" } else { "words" });
        let text = match (in_place, target.is_texture && !self.one_in(3)) {
            (true, _) => format!(r#"Compute(entry: "in_place", over: {sink}, bind: {{"out_words": {sink}}}"#),
            (_, true) => format!(
                r#"Fullscreen(entry: "{reads}_to_{}", target: {sink}, bind: {{"{reads}": {source}}}"#,
                if stride == 1 { "target" } else { "some" }
            ),
            _ => format!(
                r#"Compute(entry: "{reads}_to_{writes}", over: {sink}, bind: {{"{reads}": {source}, "out_{writes}": {sink}}}"#
            ),
        };
        let (discard, round) =
            (stride == 1 && !in_place && self.random.bool(), if scope.in_repeat { " + round" } else { "" });
        let text = format!(
            r#"{text}, shader: "s.wgsl", discard: {discard}, set: {{"stride": {stride}, "salt": "{salt}{round}"}}"#
        );
        (Kind::Write(Action::Mix { from: (!in_place).then_some(from), stride, salt }, to), text)
    }
}
