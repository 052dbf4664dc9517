//! A graph's ports and resources.

use std::sync::Arc;

use wgpu::{BufferUsages, FilterMode, TextureDimension, TextureUsages};

use super::{Context, Linker, Named};
use crate::lang::expr::{Expr, Op, Varies};
use crate::lang::formula::Formula;
use crate::lang::gpu_names::TextureFormat;
use crate::lang::pass::Use;
use crate::lang::resource::{self, Resource as Declared};
use crate::lang::{Located, Text, Value};
use crate::schedule::desc::SamplerDesc;
use crate::schedule::graph::{Body, Buffer, Cause, Init, Life, OUTPUT_FORMAT, Resource, Texture, Version, View};
use crate::schedule::picture::Decoding;
use crate::schedule::texel;
use crate::shader::Shape;
use crate::source::{Diagnostic, SourceFile, Span};

type Parts = (Body, Life, Init, Vec<Cause>);

fn zero() -> Init {
    Init::Numbers(Arc::new([]))
}

impl Linker<'_> {
    /// Names the ports and resources of a scope. Returns the passes that ports need before and after its own.
    pub(super) fn declare_resources(
        &mut self,
        context: &Context,
        call: Option<&Use>,
        caller: &Context,
    ) -> (Vec<usize>, Vec<usize>) {
        let files = self.scopes[context.scope].files.clone();
        let mut around = (Vec::new(), Vec::new());
        let output = match call {
            Some(call) => self.port(
                &Text { value: "output".into(), span: call.graph.span.clone() },
                call,
                caller,
                context,
                &mut around,
            ),
            None => Some(self.output(context.scope)),
        };
        self.scopes[context.scope].resources.insert("output".into(), Named::Linked(output));
        for (number, file) in files.iter().enumerate() {
            for port in file.ports.iter().filter(|port| port.value != "output") {
                self.check_name(port, context.scope);
                let view = match call {
                    Some(call) => self.port(port, call, caller, context, &mut around),
                    None => {
                        self.graph.open_port.get_or_insert(port.clone());
                        Some(self.add_resource(
                            context.scope,
                            port,
                            (Body::Unknown, Life::Transient, zero(), Vec::new()),
                        ))
                    }
                };
                self.scopes[context.scope].resources.insert(port.value.clone(), Named::Linked(view));
            }
            for (entry, (name, _)) in file.resources.0.iter().enumerate() {
                if self.check_name(name, context.scope).is_some() {
                    self.scopes[context.scope]
                        .resources
                        .insert(name.value.clone(), Named::Declared { file: number, entry });
                }
            }
        }
        let ports: Vec<&str> =
            files.iter().flat_map(|file| &file.ports).map(|port| port.as_str()).chain(["output"]).collect();
        for (call, (name, _)) in call.iter().flat_map(|call| call.bind.0.iter().map(move |entry| (call, entry))) {
            if !ports.contains(&name.as_str()) {
                let error = Diagnostic::at(&name.span, format!("`{}` has no port `{}`", call.graph.value, name.value));
                self.errors.push(error.help(format!("its ports are {}", ports.join(", "))).suggest(name, &ports));
            }
        }
        around
    }

    fn output(&mut self, scope: usize) -> View {
        // It is declared nowhere, so errors about it show this.
        let text = "output: Texture(format: Rgba16Float)".to_owned();
        let span = Span::new(&Arc::new(SourceFile { path: "(built in)".into(), text }), 0..6);
        let texture = self.plain_texture(OUTPUT_FORMAT, Expr::leaf(Op::OutputSize, 2, Varies::Never));
        self.add_resource(
            scope,
            &Text { value: "output".into(), span },
            (Body::Texture(texture), Life::Transient, zero(), Vec::new()),
        )
    }

    fn port(
        &mut self,
        port: &Text,
        call: &Use,
        caller: &Context,
        inner: &Context,
        around: &mut (Vec<usize>, Vec<usize>),
    ) -> Option<View> {
        let Some((_, bound)) = call.bind.0.iter().find(|(name, _)| name.value == port.value) else {
            let Some(scope) = self.scope_of(port, caller) else {
                let error = Diagnostic::at(&call.graph.span, format!("nothing is bound to the port `{}`", port.value))
                    .and(&port.span, "the port");
                return self.fail(error.help(format!("add `bind: {{\"{}\": \"a resource\"}}`", port.value)));
            };
            return self.resource_in(scope, port);
        };
        let formula = bound.as_ref()?;
        let view = self.view(formula, caller)?;
        if view.version != Version::Next {
            return Some(view);
        }
        // For a subgraph, `next(x)` is a resource of its own, copied from x as it starts and to x as it ends.
        let original = self.resource(&view);
        let name = Text { value: format!("next({})", original.name), span: original.span.clone() };
        let copy = self.add_resource(inner.scope, &name, (original.body.clone(), Life::Transient, zero(), Vec::new()));
        let whole = View { resource: view.resource, ..View::default() };
        around.0.extend(self.hidden_copy(
            &format!("({} in)", port.value),
            whole.clone(),
            copy.clone(),
            &formula.span,
            inner,
        ));
        around.1.extend(self.hidden_copy(&format!("({} out)", port.value), copy.clone(), whole, &formula.span, inner));
        Some(View { resource: copy.resource, version: Version::Current, ..view })
    }

    fn add_resource(&mut self, scope: usize, name: &Text, (body, life, init, reset_on): Parts) -> View {
        let (resource, path) = (self.graph.resources.len(), format!("{}{}", self.scopes[scope].prefix, name.value));
        self.scopes[scope].owned.push(resource);
        self.graph.resource_paths.insert(path.clone(), resource);
        let (name, span) = (name.value.clone(), name.span.clone());
        self.graph.resources.push(Resource {
            name,
            path: path.into(),
            span,
            body,
            life,
            init,
            reset_on,
            seeded_by: Vec::new(),
            sized_by_data: false,
        });
        View { resource, ..View::default() }
    }

    /// The resource of a name that the scope has.
    pub(super) fn resource_in(&mut self, scope: usize, name: &str) -> Option<View> {
        let (file, entry) = match self.scopes[scope].resources[name].clone() {
            Named::Linked(view) => return view,
            Named::Declared { file, entry } => (self.scopes[scope].files[file].clone(), entry),
            Named::Linking => {
                let declared = self.scopes[scope]
                    .files
                    .iter()
                    .flat_map(|file| &file.resources.0)
                    .find(|entry| entry.0.value == name)?;
                return self.fail(Diagnostic::at(&declared.0.span, format!("the size of `{name}` depends on itself")));
            }
        };
        self.scopes[scope].resources[name] = Named::Linking;
        let (declared_name, declared) = &file.resources.0[entry];
        let parts = declared
            .as_ref()
            .and_then(|declared| self.declaration(declared_name, declared, &Context { scope, ..Context::default() }));
        let view = self.add_resource(
            scope,
            declared_name,
            parts.unwrap_or((Body::Unknown, Life::Transient, zero(), Vec::new())),
        );
        self.scopes[scope].resources[name] = Named::Linked(Some(view.clone()));
        Some(view)
    }

    fn declaration(&mut self, name: &Text, declared: &Declared, context: &Context) -> Option<Parts> {
        let life = |persistent: bool| if persistent { Life::Persistent } else { Life::Transient };
        match declared {
            Declared::Texture { format, size, mips, layers, samples, init, persistent, reset_on } => {
                let causes = self.causes(&reset_on.0, *persistent, context);
                let texture = self.texture(format, [size, mips, layers], samples.as_ref(), context)?;
                let init = self.texture_init(&texture, init.as_ref(), context)?;
                Some((Body::Texture(texture), life(*persistent), init, causes))
            }
            Declared::Buffer { count: None, init: None, file: Some(file), reset_on, .. } => {
                let mut causes = self.causes(&reset_on.0, true, context);
                let (bytes, hash) = self.errors.note(self.loader.bytes(file))?;
                causes.push(Cause::File(file.value.clone(), hash));
                let init = if file.to_lowercase().ends_with(".npy") {
                    Init::Table(self.errors.note(self.loader.table(file))?)
                } else {
                    Init::Bytes(bytes)
                };
                Some((self.buffer(None, context)?, Life::Persistent, init, causes))
            }
            Declared::Buffer { file: Some(file), .. } => {
                self.fail(Diagnostic::at(&file.span, "a buffer with a `file` takes its `count` and `init` from it"))
            }
            Declared::Buffer { count, init, file: None, persistent, reset_on } => {
                let causes = self.causes(&reset_on.0, *persistent, context);
                let init = self.init(init.as_ref(), context);
                Some((self.buffer(count.as_ref(), context)?, life(*persistent), init?, causes))
            }
            Declared::Image { file, srgb, format, mips } => {
                self.image(file, srgb.unwrap_or(true), format.as_ref(), *mips)
            }
            Declared::Sampler { filter, mip_filter, address, compare, anisotropy } => {
                let filter = filter.map_or(FilterMode::Linear, Into::into);
                let (mip_filter, address) =
                    (mip_filter.map_or(filter, Into::into), address.map_or(wgpu::AddressMode::ClampToEdge, Into::into));
                let linear = filter == FilterMode::Linear && mip_filter == FilterMode::Linear;
                if let Some(anisotropy) =
                    anisotropy.as_ref().filter(|times| times.value != 1 && !(linear && (1..=16).contains(&times.value)))
                {
                    return self.fail(Diagnostic::at(
                        &anisotropy.span,
                        "`anisotropy` is from 1 to 16, and needs linear filters",
                    ));
                }
                let anisotropy = anisotropy.as_ref().map_or(1, |times| times.value);
                Some((
                    Body::Sampler(SamplerDesc {
                        filter,
                        mip_filter,
                        address,
                        compare: compare.map(Into::into),
                        anisotropy,
                    }),
                    Life::Constant,
                    zero(),
                    Vec::new(),
                ))
            }
            Declared::Input { count: None, queue: false, format: Some(format), size, layers, init } => {
                if wgpu::TextureFormat::from(format.value).has_depth_aspect() {
                    return self.fail(Diagnostic::at(&format.span, "the host cannot fill a depth texture"));
                }
                let texture = self.texture(format, [size, &None, layers], None, context)?;
                let init = self.texture_init(&texture, init.as_ref(), context)?;
                Some((Body::Texture(texture), Life::Input, init, Vec::new()))
            }
            Declared::Input { count: None, queue: true, .. } => {
                self.fail(Diagnostic::at(&name.span, "a queue needs a `count`: the most that it delivers in a frame"))
            }
            Declared::Input { init: Some(init), queue: true, .. } => {
                self.fail(Diagnostic::at(&init.span, "a queue has no `init`: past its elements it is zero"))
            }
            Declared::Input { count, queue, format: None, size: None, layers: None, init } => {
                let init = self.init(init.as_ref(), context);
                Some((
                    self.buffer(count.as_ref(), context)?,
                    if *queue { Life::Queue } else { Life::Input },
                    init?,
                    Vec::new(),
                ))
            }
            Declared::Input { .. } => self.fail(Diagnostic::at(
                &name.span,
                "an `Input` is a buffer, with `count` and `queue`, or a texture, with `format`, `size` and `layers`",
            )),
        }
    }

    /// A whole number, or several, of at least 1 that does not change from frame to frame.
    fn dimension(&mut self, expr: Option<Expr>, formula: &Formula) -> Option<Expr> {
        Some(self.steady(expr?, &formula.span, "a resource's size")?.floor().with("max", 1.0))
    }

    fn count(&mut self, formula: &Formula, context: &Context) -> Option<Expr> {
        let count = if self.is_view(formula, context) {
            self.size(formula, context).and_then(|size| self.single(size, formula))
        } else {
            self.number(formula, context)
        };
        self.dimension(count, formula)
    }

    fn buffer(&mut self, count: Option<&Formula>, context: &Context) -> Option<Body> {
        let count = match count {
            Some(formula) => Some(self.count(formula, context)?),
            None => None,
        };
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Some(Body::Buffer(Buffer { count, shape: Arc::new(Shape::words()), typed_at: None, least_size: 4, usage }))
    }

    /// Drawing is how a 2D texture is cleared, so each that can be a target is made as one.
    fn plain_texture(&self, format: wgpu::TextureFormat, size: Expr) -> Texture {
        let dimension = if size.width == 3 { TextureDimension::D3 } else { TextureDimension::D2 };
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        if dimension == TextureDimension::D2 {
            usage |= self.allowed_usages(format) & TextureUsages::RENDER_ATTACHMENT;
        }
        Texture { format, dimension, size, mips: 1.0.into(), layers: 1.0.into(), samples: 1, usage }
    }

    pub(super) fn allowed_usages(&self, format: wgpu::TextureFormat) -> TextureUsages {
        format.guaranteed_format_features(self.graph.abilities.features).allowed_usages
    }

    fn texture(
        &mut self,
        format: &Located<TextureFormat>,
        [size, mips, layers]: [&Option<Formula>; 3],
        samples: Option<&Located<u32>>,
        context: &Context,
    ) -> Option<Texture> {
        let size = match size {
            Some(formula) => {
                let size = self.size(formula, context);
                self.dimension(size, formula)?
            }
            None => {
                let output = self.resource_in(context.scope, "output")?;
                self.size_of(&output, &format.span)?
            }
        };
        let mut texture = self.plain_texture(format.value.into(), size.clone());
        if let Some(formula) = mips {
            let longest = (0..size.width).map(|axis| size.swizzle(&[axis])).reduce(|a, b| a.with("max", b))?;
            let all = Expr::call("log2", [longest]).floor().with("+", 1.0);
            texture.mips = if matches!(formula.name(), Some("All" | "all")) {
                all
            } else {
                self.count(formula, context)?.with("min", all)
            };
        }
        if let Some(formula) = layers {
            texture.layers = self.count(formula, context)?;
        }
        let volume = texture.dimension == TextureDimension::D3;
        if volume && (layers.is_some() || texture.format.has_depth_aspect()) {
            return self
                .fail(Diagnostic::at(&format.span, "a 3D texture can have neither `layers` nor a depth format"));
        }
        if let Some(samples) = samples.filter(|samples| samples.value != 1) {
            let flags = texture.format.guaranteed_format_features(self.graph.abilities.features).flags;
            if !flags.sample_count_supported(samples.value) {
                return self.fail(Diagnostic::at(
                    &samples.span,
                    format!("{:?} can have {:?} samples", texture.format, flags.supported_sample_counts()),
                ));
            }
            if volume || mips.is_some() || layers.is_some() {
                return self
                    .fail(Diagnostic::at(&samples.span, "a texture with `samples` is 2D, with no `mips` or `layers`"));
            }
            texture.samples = samples.value;
        }
        Some(texture)
    }

    fn init(&mut self, formula: Option<&Formula>, context: &Context) -> Option<Init> {
        formula.map_or(Some(zero()), |formula| self.numbers(formula, context).map(Init::Numbers))
    }

    fn texture_init(&mut self, texture: &Texture, formula: Option<&Formula>, context: &Context) -> Option<Init> {
        formula.map_or(Some(zero()), |formula| self.texel(texture, formula, context).map(Init::Numbers))
    }

    /// What to fill a texture with.
    pub(super) fn texel(&mut self, texture: &Texture, formula: &Formula, context: &Context) -> Option<Arc<[Expr]>> {
        let numbers = self.numbers(formula, context)?;
        let cleared_by_drawing =
            texture.dimension == TextureDimension::D2 && texture.usage.contains(TextureUsages::RENDER_ATTACHMENT);
        if numbers.len() > 4 {
            self.fail(Diagnostic::at(&formula.span, "a texel has at most four numbers"))
        } else if !cleared_by_drawing && !texel::is_plain(texture.format) {
            self.fail(Diagnostic::at(
                &formula.span,
                format!("this {:?} texture can only be filled with zero", texture.format),
            ))
        } else {
            Some(numbers)
        }
    }

    fn image(&mut self, file: &Text, srgb: bool, format: Option<&Located<TextureFormat>>, mips: bool) -> Option<Parts> {
        let is_float = |format: wgpu::TextureFormat| {
            matches!(format.sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }))
        };
        if let Some(format) =
            format.filter(|format| !texel::is_plain(format.value.into()) || !is_float(format.value.into()))
        {
            return self.fail(Diagnostic::at(
                &format.span,
                "an image needs a float or normalised format with 8, 16 or 32 bits a channel",
            ));
        }
        let picture = self.errors.note(
            self.loader.picture(file, Decoding { srgb, format: format.map(|format| format.value.into()), mips }),
        )?;
        let (_, hash) = self.loader.bytes(file).ok()?;
        let texture = Texture {
            mips: (picture.mips.len() as f64).into(),
            ..self.plain_texture(picture.format, Value::new(picture.size.map(f64::from)).into())
        };
        Some((
            Body::Texture(texture),
            Life::Constant,
            Init::Picture(picture),
            vec![Cause::File(file.value.clone(), hash ^ u64::from(srgb))],
        ))
    }

    fn causes(&mut self, written: &[resource::Cause], persistent: bool, context: &Context) -> Vec<Cause> {
        if let Some(first) = written.first().filter(|_| !persistent) {
            self.errors.push(
                Diagnostic::at(&first.0.span, "only a persistent resource is reset").help("add `persistent: true`"),
            );
        }
        written.iter().filter_map(|cause| self.cause(&cause.0, context)).collect()
    }

    fn cause(&mut self, name: &Text, context: &Context) -> Option<Cause> {
        match (self.lookup(name, context), name.as_str()) {
            (Some(operand), _) => Some(Cause::Param(name.value.clone(), operand?.expr)),
            (_, "camera") => Some(Cause::Camera),
            (_, "reload") => Some(Cause::Reload),
            _ if name.contains(['.', '/']) => {
                Some(Cause::File(name.value.clone(), self.errors.note(self.loader.bytes(name))?.1))
            }
            _ => {
                let error = Diagnostic::at(
                    &name.span,
                    format!("`{}` is not a param, a file, `camera` or `reload`", name.value),
                );
                self.fail(
                    error.suggest(
                        name,
                        self.value_names(context).iter().map(String::as_str).chain(["camera", "reload"]),
                    ),
                )
            }
        }
    }
}
