//! `new`: copies a graph out of the standard library with all that it uses, for editing.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::report::{self, Failure};
use crate::{Diagnostic, Diagnostics, Files};

const RENDERER: &str = "@/graphs/voxel/voxel.ron";
const EXAMPLES: &str = "@/graphs/examples";

#[derive(Args)]
pub(super) struct New {
    /// The folder to write to. It is made if it is missing, and no file in it is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// What to copy: the voxel renderer or an example
    #[arg(long, value_name = "NAME", default_value = "starter", value_parser = names())]
    from: String,
}

/// The graphs that can be copied, by name.
fn templates() -> &'static BTreeMap<String, PathBuf> {
    static TEMPLATES: std::sync::LazyLock<BTreeMap<String, PathBuf>> = std::sync::LazyLock::new(|| {
        let examples = Files::library().into_iter().map(PathBuf::from);
        let graphs = examples.filter(|path| path.parent() == Some(Path::new(EXAMPLES))).chain([RENDERER.into()]);
        graphs.filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path))).collect()
    });
    &TEMPLATES
}

fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(templates().keys().map(String::as_str))
}

/// Writes the files, and prints the path of the graph.
pub(super) fn run(args: &New) -> Result<(), Failure> {
    let copier = Copier { files: Files::default(), root: &templates()[&args.from] };
    let copies: Vec<_> = copier.gather()?.into_iter().map(|(path, bytes)| (args.folder.join(path), bytes)).collect();

    // All are tried first, so that a refusal leaves nothing half written.
    let mut errors = Diagnostics::default();
    errors.extend(copies.iter().filter(|(path, _)| path.symlink_metadata().is_ok()).map(|(path, _)| {
        Diagnostic::in_file(path, format!("`{}` is there already, and `new` replaces nothing", path.display()))
    }));
    errors.or(())?;
    for (path, bytes) in &copies {
        create(path, bytes)
            .map_err(|error| Diagnostic::in_file(path, format!("cannot write `{}`: {error}", path.display())))?;
    }

    let graph = args.folder.join(copier.place(copier.root));
    report::note(format_args!(
        "Wrote {} files. Run `frameloom {}` and edit them while it runs.",
        copies.len(),
        graph.display()
    ));
    report::result(graph.display())
}

fn create(path: &Path, contents: &[u8]) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::create_new(path)?.write_all(contents)
}

struct Copier<'a> {
    files: Files,
    root: &'a Path,
}

impl Copier<'_> {
    /// The root and every file that it leads to, by their places in the new folder.
    fn gather(&self) -> Result<BTreeMap<PathBuf, Vec<u8>>, Diagnostic> {
        let (mut copies, mut waiting) = (BTreeMap::new(), vec![self.root.to_owned()]);
        while let Some(path) = waiting.pop() {
            if copies.contains_key(&self.place(&path)) {
                continue;
            }
            let unreadable = |error| Diagnostic::in_file(&path, format!("cannot read `{}`: {error}", path.display()));
            let bytes = self.files.read(&path).map_err(unreadable)?;
            let copy = match std::str::from_utf8(&bytes) {
                Ok(text) => self.redirect(&path, text, &mut waiting).into_bytes(),
                Err(_) => bytes.to_vec(),
            };
            copies.insert(self.place(&path), copy);
        }
        Ok(copies)
    }

    /// Where a file of the library goes. The root's own graphs go at the top and its shaders in `shaders/`; what it
    /// takes from other folders keeps that folder's name.
    fn place(&self, path: &Path) -> PathBuf {
        let home = self.root.iter().nth(2);
        let parts = path.iter().enumerate().skip(1);
        let kept = parts.filter(|&(index, part)| (index, part) != (1, "graphs".as_ref()));
        kept.filter(|&(index, part)| (index, Some(part)) != (2, home)).map(|(_, part)| part).collect()
    }

    /// Points each string that names a file of the library at that file's copy, and adds the file to `named`.
    /// Going by strings covers every field and directive that takes a path, in RON and WGSL alike.
    fn redirect(&self, from: &Path, text: &str, named: &mut Vec<PathBuf>) -> String {
        let speller = Files::embedded();
        let pieces = text.split('"').map(|piece| {
            let path = speller.resolve(from, piece);
            if !path.starts_with("@") || self.files.read(&path).is_err() {
                return piece.to_owned();
            }
            let spelling = relative(&self.place(from), &self.place(&path));
            named.push(path);
            spelling
        });
        pieces.collect::<Vec<_>>().join("\"")
    }
}

/// How the file `from` names the file `to`.
fn relative(from: &Path, to: &Path) -> String {
    let folder = from.parent().unwrap_or(from);
    let shared = folder.iter().zip(to).take_while(|(ours, theirs)| ours == theirs).count();
    let ups = folder.iter().skip(shared).map(|_| "..".into());
    ups.chain(to.iter().skip(shared).map(|part| part.to_string_lossy())).collect::<Vec<_>>().join("/")
}
