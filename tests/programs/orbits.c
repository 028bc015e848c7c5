/* Floating point: many values live at once, pooled constants, and calls to libm. */
#include <math.h>
#include <stdint.h>
#include <string.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

struct body { double x, y, z, vx, vy, vz, mass; };

NOINLINE void attract(struct body *bodies, int count, double step) {
    for (struct body *a = bodies; a < bodies + count; a++) {
        for (struct body *b = a + 1; b < bodies + count; b++) {
            double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
            double square = dx * dx + dy * dy + dz * dz;
            if (EDIT == 1) square += 0.015625;
            double pull = step / (square * sqrt(square));
            a->vx -= dx * b->mass * pull, a->vy -= dy * b->mass * pull, a->vz -= dz * b->mass * pull;
            b->vx += dx * a->mass * pull, b->vy += dy * a->mass * pull, b->vz += dz * a->mass * pull;
        }
    }
}

NOINLINE double drift(struct body *bodies, int count, double step) {
    double energy = 0;
    for (struct body *b = bodies; b < bodies + count; b++) {
        if (EDIT == 2) b->vz *= 0.999;
        b->x += step * b->vx, b->y += step * b->vy, b->z += step * b->vz;
        energy += 0.5 * b->mass * (b->vx * b->vx + b->vy * b->vy + b->vz * b->vz);
    }
    return energy;
}

/* Kepler's equation, by Newton's method. */
NOINLINE double anomaly(double mean, double eccentricity) {
    double angle = mean;
    for (int round = 0; round < 3; round++) {
        double error = angle - eccentricity * sin(angle) - mean;
        if (fabs(error) < 1e-9) break;
        if (EDIT == 3) error *= 0.875;
        angle -= error / (1 - eccentricity * cos(angle));
    }
    return angle;
}

NOINLINE float brightness(float distance, float albedo, unsigned phase) {
    float x = phase * 0.0174533f;
    float curve = 1.0f + x * (-0.31f + x * (0.047f - x * 0.0021f));
    if (EDIT == 4) curve += albedo * x;
    return distance > 2.5f ? albedo * curve / distance : copysignf(curve, albedo - distance);
}

NOINLINE double _Complex precess(double _Complex position, double _Complex rate, int turns) {
    while (turns--) position = position * rate + 0.125;
    return position;
}

NOINLINE int64_t to_ticks(long double days, float rate) { return days * rate * 86400 + 0.5L; }

static uint64_t bits(double value) {
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

uint64_t checksum(void) {
    struct body bodies[3] = {
        {0, 0.1, 0, 0, 0, 0.01, 40}, {4.8, -1.1, -0.1, 0.6, 2.8, 0, 0.04}, {8, 4, -0.4, -1, 1.8, 0.1, 0.01},
    };
    uint64_t sum = 0;
    for (int day = 1; day < 5; day++) {
        attract(bodies, 3, 0.01 * day);
        double energy = drift(bodies, 3, 0.02);
        double _Complex place = precess(__builtin_complex(energy, 1.0), __builtin_complex(0.6, 0.7), day);
        sum = sum * 31 + bits(energy) + bits(anomaly(0.7 * day, 0.3));
        sum = sum * 31 + bits(brightness(day, 1.4f, 25 * day)) + to_ticks(energy, 1.5f);
        sum = sum * 31 + bits(__real__ place) + 3 * bits(__imag__ place);
    }
    return sum;
}
