//! What `Once` and `OnChange` passes ask of the resources that they write.

use super::Linker;
use crate::lang::pass::Run;
use crate::schedule::graph::{Body, Graph, Life, OUTPUT};
use crate::source::Diagnostic;
use rustc_hash::FxHashMap;

impl Linker<'_> {
    pub(super) fn check_units(&mut self) {
        let Graph { nodes, resources, .. } = &mut self.graph;
        let accesses = || {
            nodes
                .iter()
                .filter_map(|node| Some((node, node.work()?)))
                .flat_map(|(node, work)| work.accesses.iter().map(move |access| (node, access)))
        };
        let mut code = FxHashMap::<_, Vec<_>>::default();
        for node in nodes.iter() {
            if let Some((unit, shading)) = node.unit.zip(node.work().and_then(|work| work.shading.as_ref())) {
                code.entry(unit).or_default().push(shading.recipe.code_hash());
            }
        }
        let (mut scratch, mut seeded) = (FxHashMap::default(), rustc_hash::FxHashSet::default());
        for (node, access) in accesses().filter(|(.., access)| access.writes) {
            let (Some(unit), resource) = (node.unit, &mut resources[access.view.resource]) else { continue };
            if resource.life == Life::Transient && !matches!(resource.body, Body::Unknown) {
                scratch.entry(access.view.resource).or_insert_with(Vec::new).push(unit);
            } else if nodes[unit].run == Run::Once && seeded.insert((unit, access.view.resource)) {
                // All the code of a group counts, since a result may come through its other resources.
                resource.seeded_by.extend(code.get(&unit).into_iter().flatten());
            }
        }
        let readers =
            accesses().filter(|(.., access)| access.reads).map(|(node, access)| (access.view.resource, Some(node)));
        for (index, reader) in readers.chain([(OUTPUT, None)]) {
            let Some(units) = scratch
                .get(&index)
                .filter(|units| reader.and_then(|reader| reader.unit).is_none_or(|own| !units.contains(&own)))
            else {
                continue;
            };
            let (writer, resource) = (&nodes[units[0]], &resources[index]);
            let message = format!(
                "`{}` runs {:?}, so `{}`, which it writes for others, must be persistent",
                writer.path, writer.run, resource.path
            );
            self.errors.push(match reader {
                Some(reader) if index != OUTPUT => Diagnostic::at(&writer.span, message)
                    .and(&resource.span, "add `persistent: true`")
                    .and(&reader.span, "read here"),
                _ => Diagnostic::at(&writer.span, message)
                    .help("write to a persistent texture, and `Copy` that to `output`"),
            });
        }
    }
}
