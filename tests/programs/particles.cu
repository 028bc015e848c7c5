// Device calls, printf, local arrays, a switch, and names with hashes in them.
#include <cstdio>

#ifndef EDIT
#define EDIT 0
#endif

struct Particle { float3 place, speed; int kind; };

namespace {

__device__ unsigned escaped;

__device__ __noinline__ float3 pull(float3 from, float3 to, float mass) {
    float dx = to.x - from.x, dy = to.y - from.y, dz = to.z - from.z;
    float square = dx * dx + dy * dy + dz * dz;
    if (EDIT == 1) square += 0.01f;
    float force = mass * rsqrtf(square) / square;
    return make_float3(dx * force, dy * force, dz * force);
}

__device__ __noinline__ float drag(float speed) { return speed * 0.98f; }
__device__ __noinline__ float bounce(float speed) { return -speed * __expf(-fabsf(speed)); }

} // namespace

__global__ void advance(Particle *particles, int count, float step) {
    int self = blockIdx.x * blockDim.x + threadIdx.x;
    if (self >= count) return;
    Particle p = particles[self];
#pragma unroll 1
    for (int other = 0; other < count; other++) {
        if (other == self) continue;
        float3 force = pull(p.place, particles[other].place, 1 + particles[other].kind);
        p.speed.x += step * force.x, p.speed.y += step * force.y, p.speed.z += step * force.z;
    }
    p.speed.y = (p.place.y < 0 ? bounce : drag)(p.speed.y);
    if (EDIT == 2) p.speed.x = drag(p.speed.x);
    p.place.x += step * p.speed.x, p.place.y += step * p.speed.y, p.place.z += step * p.speed.z;
    if (p.place.y > 1e6f) printf("particle %d left at %f (%u so far)\n", self, p.place.y, atomicInc(&escaped, ~0u));
    particles[self] = p;
}

__global__ void rank_neighbours(float *out, const float *distances, const int *kinds, int wanted) {
    float nearest[12];
    int self = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (int filled = 0; filled < 12; filled++) {
        float distance = distances[self * 12 + filled];
        if (EDIT == 3) distance = fminf(distance, wanted);
        int at = filled;
        for (; at > 0 && nearest[at - 1] > distance; at--) nearest[at] = nearest[at - 1];
        nearest[at] = distance;
    }
    float result = nearest[wanted];
    switch (kinds[self]) {
    case 0: result = sqrtf(result); break;
    case 1: result *= nearest[0]; break;
    case 2: result = __sinf(result) + 2.5f; break;
    case 3: result = (double)result / 3.0; break;
    case 4: result -= nearest[11]; break;
    default: printf("unknown kind %d\n", kinds[self]);
    }
    out[self] = result;
}
