// Virtual calls, templates, lambdas and guarded statics, under mangled names.
#include <memory>
#include <stdint.h>
#include <vector>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

namespace {

struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
    virtual void grow(double factor, int steps) = 0;
};

struct Circle : Shape {
    explicit Circle(double radius) : radius(radius) {}
    double area() const override { return 3.14159 * radius * radius; }
    void grow(double factor, int steps) override { radius = radius * factor + steps; }
    double radius;
};

struct Rectangle : Shape {
    Rectangle(double width, double height) : width(width), height(height) {}
    double area() const override { return width * height; }
    void grow(double factor, int steps) override {
        while (steps--) width *= factor;
        if (EDIT == 1) height += width / 8;
        height -= factor;
    }
    double width, height;
};

using Shapes = std::vector<std::unique_ptr<Shape>>;

template <class Total, class Measure> NOINLINE Total accumulate(const Shapes &shapes, Measure measure) {
    Total total = 1;
    for (const auto &shape : shapes) total = total * 3 + measure(*shape);
    return total;
}

} // namespace

NOINLINE int first_serial(int seed) { return seed * seed + 11; }

NOINLINE int next_serial(int seed) {
    static int serial = first_serial(seed);
    if (EDIT == 2) serial ^= seed << 2;
    return serial += seed;
}

extern "C" uint64_t checksum() {
    Shapes shapes;
    for (int n = 1; n < 6; n++) {
        if (n % 2) shapes.push_back(std::make_unique<Circle>(0.5 * n));
        else shapes.push_back(std::make_unique<Rectangle>(n, next_serial(n)));
        if (EDIT == 3) shapes.front()->grow(0.75, 1);
        shapes.back()->grow(1.5, n);
    }
    double limit = 90;
    auto large = accumulate<unsigned>(shapes, [limit](const Shape &shape) { return shape.area() > limit; });
    auto area = accumulate<double>(shapes, [](const Shape &shape) { return shape.area(); });
    return large + 31 * uint64_t(area * 16);
}
