//! naga's validator speaks of its own data structures. This puts its messages in the words of WGSL.

use naga::common::wgsl::TypeContext;
use naga::{Module, Scalar, TypeInner, VectorSize};

/// Spells types as they are written, and takes out the numbers of naga's expressions and functions.
pub(super) fn in_wgsl_terms(message: &str, module: &Module) -> String {
    let spell = |inner: &TypeInner| {
        let mut name = String::new();
        let _ = module.to_ctx().write_type_inner(inner, &mut name);
        format!("`{name}`")
    };
    let mut message = message.replace("Call to [", "This call [").replace("expression None", "statement");
    for inner in plain_types() {
        message = message.replace(&format!("(of type {inner:?})"), &spell(&inner));
    }
    let mut words: Vec<String> = Vec::new();
    for word in message.split(' ') {
        let inside = word.trim_start_matches("Some(").strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let Some((Ok(number), rest)) = inside.map(|(number, rest)| (number.parse(), rest.trim_start_matches(')')))
        else {
            words.push(word.to_owned());
            continue;
        };
        let is_type = words.last().is_some_and(|last| matches!(last.as_str(), "type" | "Type" | "by"));
        match module.types.iter().nth(number).filter(|_| is_type) {
            Some((ty, _)) => words.push(format!("`{}`{rest}", module.to_ctx().type_to_string(ty))),
            None if words.last().is_some_and(|last| last == "of") => _ = words.pop(),
            None => words.last_mut().into_iter().for_each(|last| last.push_str(rest)),
        }
    }
    words.join(" ")
}

fn plain_types() -> impl Iterator<Item = TypeInner> {
    const SIZES: [VectorSize; 3] = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad];
    [Scalar::F32, Scalar::F16, Scalar::U32, Scalar::I32, Scalar::BOOL].into_iter().flat_map(|scalar| {
        let vectors = SIZES.map(|size| TypeInner::Vector { size, scalar });
        let matrices = SIZES.map(|columns| SIZES.map(|rows| TypeInner::Matrix { columns, rows, scalar }));
        [TypeInner::Scalar(scalar)].into_iter().chain(vectors).chain(matrices.into_iter().flatten())
    })
}
