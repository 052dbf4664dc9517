//! Resolves the names in expressions and checks their widths.

use std::sync::Arc;

use super::{Context, Linker};
use crate::lang::expr::{BUILT_INS, Expr, FUNCTIONS, MATRICES, Op, Varies};
use crate::lang::formula::{Form, Formula};
use crate::lang::graph::Param;
use crate::source::{Diagnostic, Span};

const MAX_WEIGHT: u32 = 2_000;

const OTHER_FUNCTIONS: [&str; 6] = ["vec2", "vec3", "vec4", "dot", "length", "normalize"];

#[derive(Clone)]
pub(super) struct Operand {
    pub expr: Expr,
    /// For a `Choice`, what its numbers stand for.
    pub options: Option<Arc<[String]>>,
    /// A field with fewer lanes may take the first ones, as a `vec3f` does of a colour.
    pub loose: bool,
}

impl From<Expr> for Operand {
    fn from(expr: Expr) -> Self {
        Self { expr, options: None, loose: false }
    }
}

impl Linker<'_> {
    pub(super) fn expr(&mut self, formula: &Formula, context: &Context) -> Option<Expr> {
        Some(self.operand(formula, context)?.expr)
    }

    pub(super) fn number(&mut self, formula: &Formula, context: &Context) -> Option<Expr> {
        let expr = self.expr(formula, context)?;
        self.single(expr, formula)
    }

    pub(super) fn single(&mut self, expr: Expr, formula: &Formula) -> Option<Expr> {
        match expr.width {
            1 => Some(expr),
            width => self.fail(
                Diagnostic::at(&formula.span, format!("expected one number, and this is {width}"))
                    .help("pick one with `.x`"),
            ),
        }
    }

    /// One to three whole numbers. A resource stands for its size.
    pub(super) fn size(&mut self, formula: &Formula, context: &Context) -> Option<Expr> {
        let size = if self.is_view(formula, context) {
            let view = self.view(formula, context)?;
            let size = self.size_of(&view, &formula.span)?;
            self.bounded(size, &formula.span)?
        } else {
            self.expr(formula, context)?
        };
        if size.width > 3 {
            self.fail(Diagnostic::at(&formula.span, "a size has one to three numbers"))
        } else {
            Some(size.floor())
        }
    }

    /// The numbers of a list of any length, one expression each.
    pub(super) fn numbers(&mut self, formula: &Formula, context: &Context) -> Option<Arc<[Expr]>> {
        let items = self.all(formula.items(), context)?;
        Some(items.iter().flat_map(|item| (0..item.width).map(|lane| item.swizzle(&[lane]))).collect())
    }

    /// Refuses what changes each frame.
    pub(super) fn steady(&mut self, expr: Expr, span: &Span, what: &str) -> Option<Expr> {
        match expr.varies {
            Varies::EachFrame => {
                self.fail(Diagnostic::at(span, format!("{what} may not depend on what changes each frame")))
            }
            _ => Some(expr),
        }
    }

    /// What a name stands for: a local, a param or a built-in. The inner `None` is for one that has an error.
    pub(super) fn lookup(&self, name: &str, context: &Context) -> Option<Option<Operand>> {
        let local = context.locals.iter().rev().find(|(local, _)| local == name).map(|(_, operand)| operand);
        let param = || {
            [Some(context.scope), context.host]
                .into_iter()
                .flatten()
                .find_map(|scope| self.scopes[scope].params.get(name))
        };
        local.or_else(param).cloned().or_else(|| {
            let index = BUILT_INS.iter().position(|(built_in, _)| *built_in == name)?;
            Some(Some(Operand {
                loose: true,
                ..Expr::leaf(Op::BuiltIn(index), BUILT_INS[index].1, Varies::EachFrame).into()
            }))
        })
    }

    pub(super) fn value_names(&self, context: &Context) -> Vec<String> {
        let params = [Some(context.scope), context.host]
            .into_iter()
            .flatten()
            .flat_map(|scope| self.scopes[scope].params.keys());
        let own = context.locals.iter().map(|(name, _)| name).chain(params).cloned();
        own.chain(BUILT_INS.iter().map(|(name, _)| name.to_string())).collect()
    }

    pub(super) fn option(&mut self, options: &[String], option: &str, span: &Span) -> Option<Expr> {
        let error = || {
            Diagnostic::at(span, format!("`{option}` is not one of the options {}", options.join(", ")))
                .suggest(option, options)
        };
        self.errors.note(
            options.iter().position(|known| known == option).map(|index| Expr::from(index as f64)).ok_or_else(error),
        )
    }

    pub(super) fn operand(&mut self, formula: &Formula, context: &Context) -> Option<Operand> {
        let span = &formula.span;
        let expr = match &formula.form {
            Form::Number(number) => (*number).into(),
            Form::Name(name) => return self.named(name, span, context),
            Form::Quoted(_) => {
                return self
                    .fail(Diagnostic::at(span, "an option can only be compared with a `Choice`, by `==` or `!=`"));
            }
            Form::Member(base, member, None) if self.is_view(base, context) => {
                let view = self.view(base, context)?;
                self.property(&view, member, span)?
            }
            Form::Member(base, member, None) => {
                let base = self.expr(base, context)?;
                self.swizzle(&base, member, span)?
            }
            Form::Member(..) | Form::Element(..) => {
                return self
                    .fail(Diagnostic::at(span, "expected a number here").help("a resource's size is its `.size`"));
            }
            Form::Call(..)
                if let Some((passes, Formula { form: Form::Member(base, member, None), .. })) =
                    self.split_path(formula, context) =>
            {
                let view = self.view_under(&passes, base, context)?;
                self.property(&view, member, span)?
            }
            Form::Call(name, args) => self.call(name, args, span, context)?,
        };
        Some(self.bounded(expr, span)?.into())
    }

    /// Refuses what would take too long, or too deep a stack, to evaluate.
    pub(super) fn bounded(&mut self, expr: Expr, span: &Span) -> Option<Expr> {
        if expr.weight > MAX_WEIGHT {
            return self.fail(Diagnostic::at(
                span,
                format!("with the sizes and params in it written out, this is past the limit of {MAX_WEIGHT} terms"),
            ));
        }
        Some(expr)
    }

    fn named(&mut self, name: &str, span: &Span, context: &Context) -> Option<Operand> {
        if let Some(operand) = self.lookup(name, context) {
            return operand;
        }
        let declared = || self.scopes[context.scope].files.iter().flat_map(|file| file.params.iter());
        let error = match name {
            "true" | "false" => return Some(Expr::from(f64::from(name == "true")).into()),
            "pi" => return Some(Expr::from(std::f64::consts::PI).into()),
            "resolution" | "threads" => {
                Diagnostic::at(span, format!("`{name}` is known only to uniforms and to `set:`"))
                    .help("use a resource's `.size`")
            }
            _ if MATRICES.contains(&name) => {
                Diagnostic::at(span, format!("`{name}` is a matrix, which only a uniform can take"))
            }
            _ if self.scope_of(name, context).is_some() => {
                Diagnostic::at(span, format!("`{name}` is a resource, not a number"))
                    .help(format!("its size is `{name}.size`"))
            }
            _ if declared().any(|(param, _)| param.value == name) => Diagnostic::at(span, format!("the param `{name}` must be declared above this")),
_ if declared().any(|(_, param)| matches!(param, Param::Choice { options, .. } if options.iter().any(|option| option.value == name))) => {
    Diagnostic::at(span, format!("unknown name `{name}`")).help(format!("an option stands in single quotes: `'{name}'`"))
}
_ => Diagnostic::at(span, format!("unknown name `{name}`"))
                .suggest(name, [self.value_names(context), self.resource_names(context)].concat()),
        };
        self.fail(error)
    }

    fn swizzle(&mut self, base: &Expr, letters: &str, span: &Span) -> Option<Expr> {
        let lane = |letter| {
            "xyzw".find(letter).or("rgba".find(letter)).map(|lane| lane as u8).filter(|lane| *lane < base.width)
        };
        match letters.chars().map(lane).collect::<Option<Vec<_>>>().filter(|lanes| lanes.len() <= 4) {
            Some(lanes) => Some(base.swizzle(&lanes)),
            None => self.fail(Diagnostic::at(span, format!("a value of {} numbers has no `{letters}`", base.width))),
        }
    }

    /// Links all, so that each can report its errors.
    fn all(&mut self, formulas: &[Formula], context: &Context) -> Option<Vec<Expr>> {
        formulas.iter().map(|formula| self.expr(formula, context)).collect::<Vec<_>>().into_iter().collect()
    }

    fn call(&mut self, name: &str, formulas: &[Formula], span: &Span, context: &Context) -> Option<Expr> {
        if let (
            "==" | "!=",
            [choice, Formula { form: Form::Quoted(option), span }]
            | [Formula { form: Form::Quoted(option), span }, choice],
        ) = (name, formulas)
        {
            let operand = self.operand(choice, context)?;
            let Some(options) = operand.options else {
                return self.fail(Diagnostic::at(&choice.span, "this is not a `Choice`"));
            };
            return Some(operand.expr.with(name, self.option(&options, option, span)?));
        }
        let args = self.all(formulas, context)?;
        let widths: Vec<u8> = args.iter().map(|arg| arg.width).collect();
        let lanes: usize = widths.iter().map(|width| *width as usize).sum();
        let dot = |a: &Expr, b: &Expr| Expr::new(Op::Dot, vec![a.clone(), b.clone()], 1, Varies::Never);
        let message = match (name, args.as_slice(), FUNCTIONS.iter().find(|function| function.0 == name)) {
            ("vec", ..) if (1..=4).contains(&lanes) => return Some(Expr::join(args)),
            ("vec", ..) => format!("a value has one to four numbers, and this has {lanes}"),
            ("vec2" | "vec3" | "vec4", ..) if name.ends_with(&lanes.to_string()) && lanes <= 4 => {
                return Some(Expr::join(args));
            }
            ("vec2" | "vec3" | "vec4", [one], _) if lanes == 1 => {
                return Some(one.swizzle(&[0; 4][..(name.as_bytes()[3] - b'0') as usize]));
            }
            ("dot", [a, b], _) if a.width == b.width => return Some(dot(a, b)),
            ("length", [a], _) => return Some(Expr::call("sqrt", [dot(a, a)])),
            ("normalize", [a], _) => return Some(a.with("/", Expr::call("sqrt", [dot(a, a)]))),
            _ if OTHER_FUNCTIONS.contains(&name) => format!("`{name}` cannot take values of the widths {widths:?}"),
            (.., Some((_, count, _))) if *count != args.len() => {
                format!("`{name}` takes {count} arguments, not {}", args.len())
            }
            (.., Some(_)) if widths.iter().all(|width| *width == 1 || Some(width) == widths.iter().max()) => {
                return Some(Expr::call(name, args));
            }
            (.., Some(_)) => format!("`{name}` cannot mix values of the widths {widths:?}"),
            (.., None) => {
                let known = FUNCTIONS.iter().map(|function| function.0).chain(OTHER_FUNCTIONS);
                return self.fail(Diagnostic::at(span, format!("unknown function `{name}`")).suggest(name, known));
            }
        };
        self.fail(Diagnostic::at(span, message))
    }
}
