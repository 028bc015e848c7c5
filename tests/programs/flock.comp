#version 450
// One step of a flock, with the neighbours staged in shared memory.

layout(local_size_x = 64) in;
layout(constant_id = 0) const float REACH = 4.0;

#ifndef POSITIONS
#define POSITIONS 0
#endif

layout(std430, binding = POSITIONS) buffer Positions { vec4 position[]; };
layout(std430, binding = 1 - POSITIONS) buffer Velocities { vec4 velocity[]; };
layout(push_constant) uniform Step { float dt; float cohesion; uint count; } frame;

shared vec3 staged[64];

float weight(float squared) {
    return squared < REACH * REACH ? inversesqrt(squared + 0.01) : 0.0;
}

void main() {
    uint self = gl_GlobalInvocationID.x;
    vec3 here = position[self].xyz;
    vec3 pull = vec3(0.0);
    float total = 0.0;
#if EDIT == 1
    here += velocity[self].xyz * 0.25;
#endif
    for (uint tile = 0; tile < frame.count; tile += 64) {
        staged[gl_LocalInvocationID.x] = position[tile + gl_LocalInvocationID.x].xyz;
        barrier();
        for (uint other = 0; other < 64; other++) {
            vec3 offset = staged[other] - here;
#if EDIT == 2
            if (tile + other == self) continue;
#endif
            float strength = weight(dot(offset, offset));
            pull += offset * strength;
            total += strength;
        }
        barrier();
    }
    vec3 speed = velocity[self].xyz;
    if (total > 0.0) speed += pull * (frame.cohesion / total);
#if EDIT == 3
    speed = clamp(speed, -8.0, 8.0);
#endif
    velocity[self] = vec4(speed, 0.0);
    position[self] = vec4(here + speed * frame.dt, 1.0);
}
