//! What a pass may not do with a resource.

use crate::schedule::graph::{Access, Graph, Life, Resource, Role, Version, Work};
use crate::source::Diagnostic;

pub(super) fn check_write(access: &Access, resource: &Resource) -> Result<(), Diagnostic> {
    let why = match (resource.life, access.view.version) {
        _ if !access.writes => return Ok(()),
        (_, Version::Previous) => "this is its `previous`",
        (Life::Constant, _) => "it never changes",
        (Life::Input | Life::Queue, _) => "the host fills it",
        _ => return Ok(()),
    };
    Err(Diagnostic::at(&access.span, format!("a pass cannot write `{}`: {why}", resource.path))
        .and(&resource.span, "declared here"))
}

/// Refuses a pass that writes what it also uses in another way. `overlap` tells whether two accesses of one
/// resource meet.
pub(in crate::schedule) fn check_overlaps(
    graph: &Graph,
    work: &Work,
    overlap: impl Fn(usize, usize) -> bool,
) -> Result<(), Diagnostic> {
    for (index, a) in work.accesses.iter().enumerate().filter(|(_, access)| access.role != Role::Native) {
        for (other, b) in work.accesses[..index].iter().enumerate().filter(|(_, b)| b.view.resource == a.view.resource)
        {
            let (writer, user) = if a.exclusive { (a, b) } else { (b, a) };
            let resource = &graph.resources[a.view.resource];
            let (message, help) = match (writer.view.version, user.view.version) {
                (Version::Current, Version::Next) if writer.writes => {
                    ("writes both `x` and `next(x)`", "write only one of them")
                }
                (Version::Next, Version::Current) if user.writes => {
                    ("writes both `x` and `next(x)`", "write only one of them")
                }
                _ if !writer.exclusive => continue,
                (Version::Previous, _) => ("binds `previous(x)` as writable", "declare the variable read-only"),
                (Version::Current, Version::Previous) if !writer.writes => (
                    "binds `x` as writable beside `previous(x)`, and never writes it",
                    "declare the variable read-only",
                ),
                (one, two) if one != two || !overlap(index, other) => continue,
                _ if matches!(user.role, Role::Indirect(_)) => {
                    ("has `x` as its arguments and as writable storage", "keep the arguments in a buffer of their own")
                }
                _ => ("uses `x` as writable and in another way at once", "read `x` and write `next(x)`"),
            };
            let named = |text: &str| {
                text.replace("`x`", &format!("`{}`", resource.name)).replace("(x)", &format!("({})", resource.name))
            };
            return Err(Diagnostic::at(&writer.span, format!("this pass {}", named(message)))
                .and(&user.span, "the other use")
                .help(named(help)));
        }
    }
    Ok(())
}
