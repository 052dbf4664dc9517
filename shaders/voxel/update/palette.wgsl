// Makes the record of a node's materials.

#import "candidate.wgsl"

// By cell, as the world has them. Those of an empty cell are 0.
var<private> cell_materials: array<Materials, 64>;
var<private> palette_entries: array<Materials, 64>;

// Writes bits into a candidate, each word once.
struct BitWriter {
    place: u32,
    bits: u32,
    count: u32,
}

fn put_bits(writer: ptr<function, BitWriter>, bits: u32, count: u32) {
    writer.bits |= bits << writer.count;
    writer.count += count;
    if writer.count >= 32 {
        scratch[writer.place] = writer.bits;
        writer.count -= 32;
        writer.place++;
        writer.bits = bits >> (count - writer.count);
    }
}

// Leaves each occupied cell's index in `cell_materials`.
fn draft_materials(occupied: Mask, level: u32) -> Draft {
    var palette = Palette(0, cell_count(occupied), 0);
    var all_bits = 0u;
    // Neighbours are mostly alike, so the last entry is tried first.
    var entry = 0u;
    var last = 0u;
    for (var rest = occupied; !is_empty(rest); rest = without_first_cell(rest)) {
        let materials = cell_materials[first_cell(rest)];
        if materials != last {
            for (entry = 0; entry < palette.entries && palette_entries[entry] != materials; entry++) {}
            palette_entries[entry] = materials;
            palette.entries = max(palette.entries, entry + 1);
            all_bits |= materials;
            last = materials;
        }
        cell_materials[first_cell(rest)] = entry;
    }
    if palette.entries <= 1 && materials_address(last) == 0 {
        return Draft(0, last);
    }
    palette.entry_bits = bits_for(all_bits);
    let candidate = new_candidate(OF_MATERIALS | level, palette_words(palette));
    if candidate != 0 {
        var writer = BitWriter(candidate + CANDIDATE_RECORD, pack_palette(palette), PALETTE_HEADER_BITS);
        for (entry = 0; entry < palette.entries; entry++) {
            put_bits(&writer, palette_entries[entry], palette.entry_bits);
        }
        for (var rest = occupied; !is_empty(rest); rest = without_first_cell(rest)) {
            put_bits(&writer, cell_materials[first_cell(rest)], bits_for(palette.entries - 1));
        }
        put_bits(&writer, 0, 31);
        look_up(candidate);
    }
    return Draft(candidate, materials_at(0));
}
