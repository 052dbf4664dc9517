//! The declarations of resources.

use std::sync::Arc;

use wgpu::{BufferUsages, FilterMode};

use super::{Context, Linker, Named};
use crate::lang::Text;
use crate::lang::expr::Expr;
use crate::lang::formula::Formula;
use crate::lang::resource::{self, Resource as Declared};
use crate::schedule::desc::SamplerDesc;
use crate::schedule::graph::{Body, Buffer, Cause, Init, Life, Resource, View};
use crate::shader::Shape;
use crate::source::Diagnostic;

/// Of resources whose sizes name one that is declared further down.
const MAX_SIZE_CHAIN: usize = 128;

pub(super) type Parts = (Body, Life, Init, Vec<Cause>);

pub(super) fn zero() -> Init {
    Init::Numbers(Arc::new([]))
}

impl Linker<'_> {
    pub(super) fn add_resource(&mut self, scope: usize, name: &Text, (body, life, init, reset_on): Parts) -> View {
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
            stands_for: None,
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
        let (declared_name, declared) = &file.resources.0[entry];
        if self.sizing == MAX_SIZE_CHAIN {
            let message = format!("sizes build on each other past the limit of {MAX_SIZE_CHAIN} deep");
            return self.fail(Diagnostic::at(&declared_name.span, message));
        }
        self.scopes[scope].resources[name] = Named::Linking;
        self.sizing += 1;
        let parts = declared
            .as_ref()
            .and_then(|declared| self.declaration(declared_name, declared, &Context { scope, ..Context::default() }));
        self.sizing -= 1;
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
    pub(super) fn dimension(&mut self, expr: Option<Expr>, formula: &Formula) -> Option<Expr> {
        Some(self.steady(expr?, &formula.span, "a resource's size")?.floor().with("max", 1.0))
    }

    pub(super) fn count(&mut self, formula: &Formula, context: &Context) -> Option<Expr> {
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

    fn init(&mut self, formula: Option<&Formula>, context: &Context) -> Option<Init> {
        formula.map_or(Some(zero()), |formula| self.numbers(formula, context).map(Init::Numbers))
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
