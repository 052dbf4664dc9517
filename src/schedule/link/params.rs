//! A graph's params, with the values that its caller sets.

use std::collections::HashSet;
use std::sync::Arc;

use super::exprs::Operand;
use super::{Call, Context, Linker};
use crate::lang::expr::{Expr, Op, Varies};
use crate::lang::formula::{Form, Formula};
use crate::lang::graph::Param as Declared;
use crate::lang::{Setting, Text};
use crate::schedule::{Param, ParamKind};
use crate::source::Diagnostic;

impl Linker<'_> {
    pub(super) fn declare_params(&mut self, context: &Context, call: Option<Call<'_>>, caller: &Context) {
        let set = call.map(|(_, set)| set);
        for file in self.scopes[context.scope].files.clone() {
            for (name, declared) in &file.params.0 {
                if self.check_name(name, context.scope).is_some() {
                    let given = set.and_then(|set| set.get(name)).map(|formula| (formula, caller));
                    let operand = declared.as_ref().and_then(|declared| self.param(name, declared, context, given));
                    self.scopes[context.scope].params.insert(name.value.clone(), operand);
                }
            }
        }
        for (name, _) in set.iter().flat_map(|set| &set.0) {
            let params = &self.scopes[context.scope].params;
            if let Some((call, _)) = call.filter(|_| !params.contains_key(&name.value)) {
                let error = Diagnostic::at(&name.span, format!("`{}` has no param `{}`", call.graph.value, name.value));
                self.errors.push(error.suggest(name, params.keys()));
            }
        }
    }

    fn param(
        &mut self,
        name: &Text,
        declared: &Declared,
        context: &Context,
        given: Option<(&Formula, &Context)>,
    ) -> Option<Operand> {
        let kind = match declared {
            Declared::Float { .. } => ParamKind::Float,
            Declared::Int { .. } => ParamKind::Int,
            Declared::Bool { .. } => ParamKind::Bool,
            Declared::Vec2 { .. } => ParamKind::Vector(2),
            Declared::Vec3 { .. } => ParamKind::Vector(3),
            Declared::Vec4 { .. } => ParamKind::Vector(4),
            Declared::Color { .. } => ParamKind::Color,
            Declared::Choice { options, .. } => {
                ParamKind::Choice(options.iter().map(|option| option.value.clone()).collect())
            }
        };
        if let Declared::Choice { options, .. } = declared {
            if options.is_empty() {
                return self.fail(Diagnostic::at(&name.span, "a `Choice` needs at least one option"));
            }
            let mut seen = HashSet::new();
            let repeated = options.iter().filter(|option| !seen.insert(&option.value));
            self.errors.extend(
                repeated.map(|option| Diagnostic::at(&option.span, format!("duplicate option `{}`", option.value))),
            );
        }
        let range = declared.numbers().and_then(|(_, range)| range);
        if range.is_some_and(|(low, high)| !(low..=f64::MAX).contains(&high)) {
            return self.fail(Diagnostic::at(
                &name.span,
                format!("the range of `{}` must go from a lower to a higher number", name.value),
            ));
        }
        let path = format!("{}{}", context.prefix, name.value);
        let mut param =
            Param { path, kind, range, doc: declared.doc().to_owned(), driven: given.is_some(), value: 0.0.into() };
        let default = self.default(&param, declared, context);
        let value = match given {
            Some((formula, caller)) => self.param_value(&param, formula, caller),
            None => default,
        }?;
        let value = self.bounded(value, &name.span)?;
        param.driven |= value.constant().is_none();
        let index = self.graph.params.len();
        param.value = Expr::new(Op::Param(index), vec![value], param.kind.width(), Varies::WithSettings);
        let options = if let ParamKind::Choice(options) = &param.kind { Some(options.clone()) } else { None };
        let operand = Operand { expr: param.value.clone(), options, loose: param.kind == ParamKind::Color };
        self.graph.param_paths.insert(param.path.clone(), index);
        self.graph.params.push(param);
        Some(operand)
    }

    fn default(&mut self, param: &Param, declared: &Declared, context: &Context) -> Option<Expr> {
        let (setting, span) = match (declared, declared.numbers()) {
            (Declared::Choice { default, .. }, _) => (Setting::Text(default.value.clone()), &default.span),
            (_, numbers) => {
                let (formula, _) = numbers?;
                match self.expr(formula, context)?.constant() {
                    Some(value) => (value.into(), &formula.span),
                    None => return self.param_value(param, formula, context),
                }
            }
        };
        self.errors.note(param.accept(&setting).map(Expr::from).map_err(|message| Diagnostic::at(span, message)))
    }

    /// An expression, fitted to the type of the param that it gives a value.
    fn param_value(&mut self, param: &Param, formula: &Formula, context: &Context) -> Option<Expr> {
        if let ParamKind::Choice(options) = &param.kind {
            return self.choice(options, formula, context);
        }
        let value = self.expr(formula, context)?;
        Some(match (&param.kind, value.width) {
            (ParamKind::Int, 1) => value.floor(),
            (ParamKind::Bool, 1) => value.with("!=", 0.0),
            (ParamKind::Color, 1) => value.swizzle(&[0; 3]).resized(4),
            (ParamKind::Color, 3) => value.resized(4),
            (kind, width) if width == kind.width() => value,
            (kind, 1) => value.swizzle(&[0; 4][..kind.width() as usize]),
            (kind, width) => {
                return self.fail(Diagnostic::at(
                    &formula.span,
                    format!("`{}` takes {} numbers, not {width}", param.path, kind.width()),
                ));
            }
        })
    }

    /// An option's name, or another choice, whose options are matched by name.
    fn choice(&mut self, options: &Arc<[String]>, formula: &Formula, context: &Context) -> Option<Expr> {
        match &formula.form {
            Form::Quoted(option) => return self.option(options, option, &formula.span),
            Form::Name(name) if options.contains(name) => return self.option(options, name, &formula.span),
            _ => {}
        }
        let given = self.operand(formula, context)?;
        let Some(theirs) = given.options.filter(|theirs| theirs != options) else {
            return self.single(given.expr, formula).map(|index| index.floor());
        };
        theirs.iter().enumerate().try_fold(Expr::from(0.0), |others, (index, option)| {
            Some(Expr::call(
                "select",
                [others, self.option(options, option, &formula.span)?, given.expr.with("==", index as f64)],
            ))
        })
    }
}
