//! Worlds from files, and to them.

mod heightmap;
mod loom;
mod reader;
mod schem;
mod vox;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Region, Source, World};
use crate::source::write_atomically;
use crate::{Diagnostic, Files};

/// What a file itself does not say.
#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    /// For a heightmap: the voxels that white stands for. By default a quarter of its longer side, up to 256.
    pub height: Option<u32>,
    /// For a heightmap: a picture to colour it with, which is stretched to fit.
    pub colors: Option<PathBuf>,
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn read(files: &Files, path: &Path) -> Result<Arc<[u8]>, Diagnostic> {
    let bytes = files.read(path).map_err(|error| unreadable(path, error))?;
    if bytes.is_empty() { Err(unreadable(path, "the file is empty")) } else { Ok(bytes) }
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::in_file(path, format!("cannot read `{}`: {cause}", path.display()))
}

fn write(path: &Path, contents: Result<Vec<u8>, String>) -> Result<(), Diagnostic> {
    let written = contents.and_then(|contents| write_atomically(path, &contents).map_err(|error| error.to_string()));
    written.map_err(|cause| Diagnostic::in_file(path, format!("cannot write `{}`: {cause}", path.display())))
}

impl World {
    /// Opens a saved world (`.loom`), a MagicaVoxel scene (`.vox`), a Sponge schematic (`.schem`), or a heightmap
    /// (`.png`, `.jpg`, `.exr`, `.hdr`).
    pub fn open(files: &Files, path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let bytes = read(files, path)?;
        let world = match extension(path).as_str() {
            "png" | "jpg" | "jpeg" | "exr" | "hdr" => {
                let colors = options
                    .colors
                    .as_ref()
                    .map(|path| heightmap::picture(&read(files, path)?).map_err(|cause| unreadable(path, cause)));
                let colors = colors.transpose()?;
                heightmap::picture(&bytes)
                    .and_then(|picture| heightmap::scene(picture, options.height, colors))
                    .map(Self::new)
            }
            _ if options.height.is_some() || options.colors.is_some() => {
                Err("it is not a heightmap, so it takes no height and no colours".to_owned())
            }
            "loom" => loom::read(&bytes, None),
            "vox" => vox::read(&bytes).map(Self::new),
            "schem" => schem::read(&bytes).map(Self::new),
            _ => Err("a scene's name ends in .loom, .vox, .schem, .png, .jpg, .exr or .hdr, and a graph's in .ron"
                .to_owned()),
        };
        world.map_err(|cause| unreadable(path, cause))
    }

    /// Opens the `.loom` file of a [streamed](Self::streamed) world, which has its edits and not its source.
    pub fn open_streamed(files: &Files, path: impl AsRef<Path>, source: Arc<dyn Source>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        loom::read(&read(files, path)?, Some(source)).map_err(|cause| unreadable(path, cause))
    }

    /// Saves the journal, and the scene if it has one, in one `.loom` file, which replaces the old one whole or not at all.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        let path = path.as_ref();
        write(
            path,
            if extension(path) == "loom" {
                loom::write(self)
            } else {
                Err("a world's name must end in .loom".to_owned())
            },
        )?;
        self.saved = self.revision();
        Ok(())
    }

    /// Writes the voxels of a region as a MagicaVoxel file. That format has 255 materials: if there are more, the
    /// rarest become the nearest of the others.
    pub fn export_vox(&self, region: Region, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        write(path.as_ref(), vox::write(self, region.meet(self.bounds())))
    }
}
