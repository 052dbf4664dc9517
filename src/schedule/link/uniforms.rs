//! Fills uniform fields and `override`s by name: from `set:`, `Repeat` indices, params and built-ins, in that order.

use naga::ScalarKind;

use super::exprs::Operand;
use super::fit::buffer_binding;
use super::shading::Program;
use super::{Context, Linker};
use crate::lang::expr::{Expr, MATRICES};
use crate::lang::pass::Pass;
use crate::schedule::graph::{Fill, Slot};
use crate::shader::{Class, Constant, Entry, Field, Override, Scalar, Shape, Variable};
use crate::source::{Diagnostic, Span};

/// What a pass can fill names with.
pub(super) struct Values<'a> {
    pub context: &'a Context,
    pass: &'a Pass,
    /// The inner `None`s here and below are for what has an error.
    set: Vec<(&'a str, Option<Source>)>,
    /// `resolution` and `threads`.
    own: Vec<(String, Option<Operand>)>,
}

#[derive(Clone)]
enum Source {
    Numbers(Operand),
    Matrix(usize),
}

fn matrix(name: &str) -> Option<Source> {
    MATRICES.iter().position(|matrix| *matrix == name).map(Source::Matrix)
}

fn loose(size: Expr) -> Operand {
    Operand { loose: true, ..size.resized(3).into() }
}

impl<'a> Values<'a> {
    pub fn new(
        linker: &mut Linker<'_>,
        program: &Program<'a>,
        context: &'a Context,
        resolution: Option<Expr>,
        threads: Option<Option<Expr>>,
    ) -> Self {
        let own: Vec<_> = [("resolution", Some(resolution)), ("threads", threads)]
            .into_iter()
            .filter_map(|(name, size)| Some((name.to_owned(), size?)))
            .collect();
        // `set:` sees them at their own widths, so that `1 / resolution` fits a `vec2f`.
        let mut inner = context.clone();
        inner.locals.extend(
            own.iter()
                .filter(|(name, _)| linker.lookup(name, context).is_none())
                .map(|(name, size)| (name.clone(), size.clone().map(Operand::from))),
        );
        let set = program.pass.set.0.iter().map(|(name, formula)| {
            let source = formula.as_ref().and_then(|formula| {
                let matrix = formula.name().filter(|name| linker.lookup(name, context).is_none()).and_then(matrix);
                matrix.or_else(|| linker.operand(formula, &inner).map(Source::Numbers))
            });
            (name.as_str(), source)
        });
        Self {
            context,
            pass: program.pass,
            set: set.collect(),
            own: own.into_iter().map(|(name, size)| (name, size.map(loose))).collect(),
        }
    }

    pub fn set_threads(&mut self, threads: Expr) {
        self.own.push(("threads".to_owned(), Some(loose(threads))));
    }

    fn find(&self, linker: &Linker<'_>, name: &str) -> Option<Option<Source>> {
        let own = || self.own.iter().find(|(own, _)| own == name).map(|(_, operand)| operand.clone());
        let set = self.set.iter().find(|(set, _)| *set == name).map(|(_, source)| source.clone());
        set.or_else(|| linker.lookup(name, self.context).or_else(own).map(|operand| operand.map(Source::Numbers)))
            .or_else(|| matrix(name).map(Some))
    }

    fn unfilled(&self, linker: &Linker<'_>, name: &str, span: &Span) -> Diagnostic {
        let known = linker.value_names(self.context).into_iter().chain(self.own.iter().map(|(name, _)| name.clone()));
        let known = known.chain(self.set.iter().map(|(name, _)| *name).chain(MATRICES).map(str::to_owned));
        let error = Diagnostic::at(span, format!("nothing fills `{name}`")).and(&self.pass.name.span, "in this pass");
        error.help(format!("add a param of that name, or `set: {{\"{name}\": ...}}` to the pass")).suggest(name, known)
    }

    /// Where the RON gives `name` its value.
    fn given_at(&self, linker: &Linker<'_>, name: &str) -> Span {
        let params =
            linker.scopes[self.context.scope].files.iter().flat_map(|file| &file.params.0).map(|entry| &entry.0);
        self.pass
            .set
            .0
            .iter()
            .map(|entry| &entry.0)
            .chain(params)
            .find(|given| given.value == name)
            .unwrap_or(&self.pass.name)
            .span
            .clone()
    }

    pub fn block(&self, linker: &mut Linker<'_>, variable: &Variable) -> Option<(Slot, wgpu::BindingType)> {
        let Class::Uniform(shape) = &variable.class else { return None };
        let mut fills = Vec::new();
        for field in variable.fields.iter().filter(|field| field.wanted) {
            match self.find(linker, &field.name) {
                Some(source) => fills.push(source.and_then(|source| self.fill(linker, field, source))),
                None if field.needed => fills.push(linker.fail(self.unfilled(linker, &field.name, &field.span))),
                None => {}
            }
        }
        let slot = Slot::Block { size: shape.size(0), fills: fills.into_iter().collect::<Option<_>>()? };
        Some((slot, buffer_binding(wgpu::BufferBindingType::Uniform, shape)))
    }

    fn fill(&self, linker: &mut Linker<'_>, field: &Field, source: Source) -> Option<Fill> {
        let offset = field.offset;
        let given = match (source, vector(&field.shape), &field.shape) {
            (Source::Numbers(Operand { expr, loose, .. }), Some((scalar, lanes)), _)
                if expr.width == lanes || expr.width == 1 || (loose && expr.width > lanes) =>
            {
                return Some(Fill::Numbers { offset, scalar, lanes, value: expr });
            }
            (Source::Matrix(which), _, Shape::Array { element, count: Some(size @ (3 | 4)), stride: 16 })
                if vector(element) == Some((Scalar::F32, *size as u8)) =>
            {
                return Some(Fill::Matrix { offset, size: *size as u8, which });
            }
            (Source::Matrix(_), ..) => "a matrix, for a `mat4x4f` or `mat3x3f`".to_owned(),
            (Source::Numbers(operand), ..) => format!("{} numbers", operand.expr.width),
        };
        let error = Diagnostic::at(&field.span, format!("the type of `{}` does not fit its value", field.name));
        linker.fail(error.and(&self.given_at(linker, &field.name), given))
    }

    pub fn overrides(&self, linker: &mut Linker<'_>, entries: &[&Entry]) -> Option<Vec<(String, Expr)>> {
        let all: std::collections::BTreeMap<_, _> =
            entries.iter().flat_map(|entry| &entry.overrides).map(|constant| (&constant.key, constant)).collect();
        let mut values = Vec::new();
        for constant in all.into_values() {
            match self.find(linker, &constant.name) {
                Some(source) => values.push(
                    source
                        .and_then(|source| self.override_value(linker, constant, source))
                        .map(|value| (constant.key.clone(), value)),
                ),
                None if constant.has_default => {}
                None => values.push(linker.fail(self.unfilled(linker, &constant.name, &constant.span))),
            }
        }
        values.into_iter().collect()
    }

    fn override_value(&self, linker: &mut Linker<'_>, constant: &Override, source: Source) -> Option<Expr> {
        let given_at = self.given_at(linker, &constant.name);
        match source {
            Source::Numbers(Operand { expr, .. }) if expr.width == 1 => {
                let value =
                    linker.steady(expr, &given_at, &format!("`override {}`, which is compiled in,", constant.name))?;
                Some(if matches!(constant.kind, ScalarKind::Uint | ScalarKind::Sint) { value.floor() } else { value })
            }
            _ => linker.fail(
                Diagnostic::at(&constant.span, format!("`{}` is one number", constant.name))
                    .and(&given_at, "and this is more"),
            ),
        }
    }

    pub fn workgroup(&self, linker: &mut Linker<'_>, entry: &Entry) -> Option<Expr> {
        let size =
            Expr::join(entry.workgroup.iter().map(|side| self.constant(linker, side, entry)).collect::<Option<_>>()?);
        linker.bounded(size, &entry.span)
    }

    fn constant(&self, linker: &mut Linker<'_>, constant: &Constant, entry: &Entry) -> Option<Expr> {
        match constant {
            Constant::Number(number) => Some((*number).into()),
            Constant::Call(name, args) => Some(Expr::call(
                name,
                args.iter().map(|arg| self.constant(linker, arg, entry)).collect::<Option<Vec<_>>>()?,
            )),
            Constant::Override(name, default) => match self.find(linker, name) {
                Some(source) => self.override_value(
                    linker,
                    entry.overrides.iter().find(|constant| constant.name == *name)?,
                    source?,
                ),
                None => self.constant(linker, default.as_ref()?, entry),
            },
            Constant::Unknown => {
                let error = Diagnostic::at(&entry.span, "the workgroup size is too involved to count workgroups by");
                linker.fail(error.help("use numbers, overrides, + - * / << >>, `min` and `max`"))
            }
        }
    }
}

/// The scalar and the lanes of a scalar or a vector.
fn vector(shape: &Shape) -> Option<(Scalar, u8)> {
    match shape {
        Shape::Scalar(scalar) => Some((*scalar, 1)),
        Shape::Array { element, count: Some(lanes @ 2..=4), stride } => vector(element)
            .filter(|(scalar, one)| *one == 1 && scalar.size() == *stride)
            .map(|(scalar, _)| (scalar, *lanes as u8)),
        _ => None,
    }
}
