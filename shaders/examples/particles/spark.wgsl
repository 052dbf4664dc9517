// What the passes agree on. Add a member while the graph runs, and the others keep their values.

struct Spark {
    position: vec3f,
    // Seconds since it left the nozzle.
    age: f32,
    velocity: vec3f,
    // The age at which it goes out.
    life: f32,
}

const FLOOR = -1.0;

// Two quads: the spark, and its reflection in the floor.
const VERTICES_PER_SPARK = 12u;

fn is_lit(spark: Spark) -> bool {
    return spark.age < spark.life;
}
