#version 310 es
// Point lights on a textured surface, with a choice of tone curves.
precision mediump float;

#ifndef EDIT
#define EDIT 0
#endif

struct Light { vec3 place; float range; vec3 colour; };

layout(std140, binding = 0) uniform Scene { Light lights[8]; vec3 eye; int count; int curve; } scene;
layout(binding = 1) uniform sampler2D albedo;
layout(binding = 2) uniform sampler2D gloss;

layout(location = 0) in highp vec3 place;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 result;

vec3 tone(vec3 colour) {
    switch (scene.curve) {
    case 1: return colour / (colour + 1.0);
    case 2: return 1.0 - exp(-colour);
    default: return min(colour, 1.0);
    }
}

void main() {
    vec4 base = texture(albedo, uv);
#if EDIT == 1
    if (base.a < 0.5) discard;
#endif
    float shine = texture(gloss, uv).r * 64.0;
    vec3 facing = normalize(normal);
    vec3 view = normalize(scene.eye - place);
    vec3 sum = base.rgb * 0.05;
    for (int i = 0; i < scene.count; i++) {
        vec3 ray = scene.lights[i].place - place;
        float fade = max(1.0 - length(ray) / scene.lights[i].range, 0.0);
#if EDIT == 2
        fade *= fade;
#endif
        ray = normalize(ray);
        float diffuse = max(dot(facing, ray), 0.0);
        float glint = pow(max(dot(facing, normalize(ray + view)), 0.0), shine);
        sum += scene.lights[i].colour * fade * (base.rgb * diffuse + glint);
    }
#if EDIT == 3
    sum += pow(1.0 - dot(facing, view), 5.0);
#endif
    result = vec4(tone(sum), base.a);
}
