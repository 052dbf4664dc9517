//! The host's side of the voxel renderer: scenes, edits and saves.
//!
//! The host owns the world, as a [`Scene`] or another [`Source`], and a journal of [`Edit`]s. The tree on the GPU is a cache of it, built by
//! the graph's `tree_update` passes from numbered edits, and nothing here knows how that tree is laid out.
//! `docs/voxels.md` is the guide.

mod detail;
mod edit;
mod formats;
mod heights;
mod material;
mod pick;
mod piece;
mod region;
mod scene;
mod showcase;
mod source;
mod stream;
mod survey;
mod wire;
mod workers;
mod world;

pub use edit::{Action, Edit, Shape, Voxels};
pub use formats::OpenOptions;
pub use material::{AIR, Material, MaterialId};
pub use pick::{Hit, Pick};
pub use region::Region;
pub use scene::Scene;
pub use source::Source;
pub use survey::Survey;
pub use wire::Usage;
pub use world::{Refusal, World};

/// The voxel renderer.
pub const GRAPH: &str = "@/graphs/voxel/voxel.ron";

/// The graph that [`Survey`] reads.
pub const SURVEY_GRAPH: &str = "@/graphs/voxel/survey.ron";

/// The most that the world of a [`Scene`] may measure along an axis, with all its edits.
pub const MAX_EXTENT: i32 = 100_000;
