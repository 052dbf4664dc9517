// Traces the host's rays. Reads `questions` and the tree, and writes `answers`. src/voxel/pick.rs is the other side.

#import "trace/sight.wgsl"

struct Question {
    cell: vec3i,
    ticket: u32,
    fraction: vec3f,
    direction: vec3f,
}

struct Answer {
    voxel: vec3i,
    ticket: u32,
    normal: vec3i,
    // 0 if the ray met nothing.
    material: u32,
    distance: f32,
}

var<uniform> threads: u32;
var<storage> questions: array<Question>;
var<storage, read_write> answers: array<Answer>;

@compute @workgroup_size(64)
fn trace_questions(@builtin(global_invocation_id) id: vec3u) {
    if id.x < threads {
        let question = questions[id.x];
        let hit = sight(Ray(question.cell, question.fraction, question.direction), 0);
        let material = select(material_of(hit.voxel), 0, hit.face == FACE_NONE);
        answers[id.x] = Answer(hit.voxel, question.ticket, face_normal(hit.face), material, hit.distance);
    }
}
