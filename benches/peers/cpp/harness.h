// The file readers, clocks and job loop that the C++ peers share.
// rust/src/harness.rs does the same for the Rust peers. README.md describes the protocol.
#pragma once
#include <malloc.h>
#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

using Vec = std::array<double, 3>;
using Affine = std::array<double, 12>;  // three rows of four
enum class Mode { Nearest, Any, All };

struct Mesh {
    std::vector<float> vertices;
    std::vector<uint32_t> indices;
};
struct Node {
    int32_t parent, mesh;
    uint32_t hasMatrix;
    Affine local, world;
};
struct Scene {
    std::vector<Mesh> meshes;
    std::vector<Node> nodes;
};
struct Segment {
    Vec start, end;
};
struct Hit {
    double ratio;
    Vec point, normal;
};

// Checksums of all hits. They let run.py compare results, and stop the optimiser removing the work.
struct Totals {
    size_t hits = 0;
    double ratio = 0, point = 0, normal = 0;
    void add(const Hit& h) {
        hits++;
        ratio += h.ratio;
        point += std::abs(h.point[0]) + std::abs(h.point[1]) + std::abs(h.point[2]);
        normal += h.normal[0] + 2 * h.normal[1] + 3 * h.normal[2];
    }
};

[[noreturn]] inline void fail(const std::string& message) {
    fprintf(stderr, "error: %s\n", message.c_str());
    exit(1);
}

inline Affine compose(const Affine& a, const Affine& b) {
    Affine m;
    for (int r = 0; r < 12; r += 4)
        for (int c = 0; c < 4; c++)
            m[r + c] =
                a[r] * b[c] + a[r + 1] * b[4 + c] + a[r + 2] * b[8 + c] + (c == 3 ? a[r + 3] : 0);
    return m;
}

inline Scene readScene(const std::string& path) {
    std::ifstream in(path, std::ios::binary);
    auto read = [&](void* to, size_t size) {
        if (!in.read(static_cast<char*>(to), size)) fail(path + ": missing or truncated");
    };
    std::string magic(8, 0);
    read(magic.data(), 8);
    if (magic != "PEERSCN1") fail(path + ": not a .scene file");
    uint32_t count[2];
    read(count, 8);
    Scene scene{std::vector<Mesh>(count[0]), std::vector<Node>(count[1])};
    for (Mesh& mesh : scene.meshes) {
        read(count, 8);
        mesh.vertices.resize(3 * size_t(count[0]));
        mesh.indices.resize(3 * size_t(count[1]));
        read(mesh.vertices.data(), 4 * mesh.vertices.size());
        read(mesh.indices.data(), 4 * mesh.indices.size());
    }
    for (Node& node : scene.nodes) {
        read(&node.parent, 4), read(&node.mesh, 4), read(&node.hasMatrix, 4), read(&node.local, 96);
        node.world =
            node.parent < 0 ? node.local : compose(scene.nodes.at(node.parent).world, node.local);
    }
    return scene;
}

inline std::vector<Segment> readSegments(const std::string& path, size_t limit) {
    std::ifstream in(path);
    std::string line;
    if (!std::getline(in, line)) fail(path + ": missing or empty");  // the header
    std::vector<Segment> segments;
    while (segments.size() < limit && std::getline(in, line)) {
        Segment s;
        const char *at = line.data(), *end = at + line.size();
        for (int i = 0; i < 6; i++) {
            auto parsed = std::from_chars(at, end, i < 3 ? s.start[i] : s.end[i - 3]);
            if (parsed.ec != std::errc()) fail(path + ": bad row: " + line);
            at = std::min(parsed.ptr + 1, end);
        }
        segments.push_back(s);
    }
    return segments;
}

struct Elapsed {
    double wall, cpu;
};

template <class F>
Elapsed timed(F work) {
    auto now = [](clockid_t clock) {
        timespec t;
        clock_gettime(clock, &t);
        return t.tv_sec + 1e-9 * t.tv_nsec;
    };
    double wall = now(CLOCK_MONOTONIC), cpu = now(CLOCK_PROCESS_CPUTIME_ID);
    work();
    return {now(CLOCK_MONOTONIC) - wall, now(CLOCK_PROCESS_CPUTIME_ID) - cpu};
}

inline long residentBytes() {
    malloc_trim(0);
    long size = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> size >> resident;
    return resident * sysconf(_SC_PAGESIZE);
}

// In each frame, translates 1% of the instances along x and then casts three segments.
template <class Peer>
void animate(Peer& peer, const Scene& scene, const std::vector<Segment>& segments, Totals& totals) {
    std::vector<size_t> movable;
    for (size_t i = 0; i < scene.nodes.size(); i++)
        if (scene.nodes[i].mesh >= 0 && scene.nodes[i].hasMatrix) movable.push_back(i);
    size_t turn = 0;
    for (size_t frame = 0; frame < segments.size() / 3; frame++) {
        for (size_t k = 0; k < movable.size() / 100; k++) {
            size_t i = movable[turn++ * 7919 % movable.size()];
            Affine local = scene.nodes[i].local;
            local[3] += 0.25 * (1 + frame % 7);
            peer.move(i, local, scene.nodes[scene.nodes[i].parent].world);
        }
        peer.commit();
        peer.query(&segments[3 * frame], 3, Mode::Nearest, totals);
    }
}

// In each frame, bends the whole mesh away from its rest shape and then casts 100 segments.
template <class Peer>
void deform(Peer& peer, const Mesh& rest, const std::vector<Segment>& segments, Totals& totals) {
    const size_t perFrame = 100;
    for (size_t frame = 0; frame < segments.size() / perFrame; frame++) {
        double sway = 0.004 * (int(frame % 16) - 8);
        float* vertex = peer.vertices();
        for (auto from = rest.vertices.begin(); from != rest.vertices.end(); from += 3, vertex += 3)
            vertex[2] = float(from[2] + sway * from[0] * from[1]);
        peer.refit();
        peer.query(&segments[perFrame * frame], perFrame, Mode::Nearest, totals);
    }
}

// In each frame, lowers a small square of a square grid around the start of the frame's first
// segment, and then casts three segments.
template <class Peer>
void dig(Peer& peer, const Mesh& grid, const std::vector<Segment>& segments, Totals& totals) {
    const int pitSide = 16;
    const float pitDepth = 1.0f / 64;
    int gridSide = std::lround(std::sqrt(grid.vertices.size() / 3));
    double origin = grid.vertices[0];
    double spacing = grid.vertices[3] - origin;
    auto pitStart = [&](double center) {
        int cell = int((center - origin) / spacing);
        return std::clamp(cell - (pitSide / 2 - 1), 0, gridSide - pitSide);
    };
    for (size_t first = 0; first + 3 <= segments.size(); first += 3) {
        const Vec& center = segments[first].start;
        float* pit = peer.vertices() + 3 * (pitStart(center[1]) * gridSide + pitStart(center[0]));
        for (int row = 0; row < pitSide; row++)
            for (int column = 0; column < pitSide; column++)
                pit[3 * (row * gridSide + column) + 2] -= pitDepth;
        peer.refit();
        peer.query(&segments[first], 3, Mode::Nearest, totals);
    }
}

// Whether a peer has the methods `beginRefits`, `vertices` and `refit`.
template <class Peer>
constexpr bool canRefit = false;

// Arguments: VARIANT SCENE, then MODE COUNT FILE for each job.
template <class Peer>
int runPeer(int argc, char** argv) {
    if (argc < 6 || argc % 3) {
        fprintf(stderr, "usage: %s VARIANT SCENE (MODE COUNT SEGMENTS)...\n", argv[0]);
        return 2;
    }
    Peer peer(argv[1]);
    Scene scene;
    Elapsed load = timed([&] { scene = readScene(argv[2]); });
    long before = residentBytes();
    load.wall += timed([&] { peer.load(scene); }).wall;
    Elapsed build = timed([&] { peer.build(); });
    long bytes = residentBytes() - before;
    for (int i = 3; i < argc; i += 3) {
        std::string name = argv[i];
        bool moving = name == "moving";
        bool refitting = canRefit<Peer> && (name == "deforming" || name == "digging");
        if (!moving && !refitting && name != "nearest" && name != "any" && name != "all")
            fail("unknown mode " + name);
        Mode mode = name == "any" ? Mode::Any : name == "all" ? Mode::All : Mode::Nearest;
        std::vector<Segment> segments =
            readSegments(argv[i + 2], strtoull(argv[i + 1], nullptr, 10));
        Totals totals;
        if constexpr (canRefit<Peer>)
            if (refitting) peer.beginRefits();
        Elapsed query = timed([&] {
            if constexpr (canRefit<Peer>) {
                if (name == "deforming") return deform(peer, scene.meshes[0], segments, totals);
                if (name == "digging") return dig(peer, scene.meshes[0], segments, totals);
            }
            if (moving)
                animate(peer, scene, segments, totals);
            else
                peer.query(segments.data(), segments.size(), mode, totals);
        });
        fprintf(
            stderr,
            "timing load_s=%.6f build_s=%.6f query_s=%.9f segments=%zu hits=%zu build_cpu_s=%.6f "
            "query_cpu_s=%.9f bytes=%ld ratio_sum=%.9g point_sum=%.9g normal_sum=%.9g\n",
            load.wall, build.wall, query.wall, segments.size(), totals.hits, build.cpu, query.cpu,
            bytes, totals.ratio, totals.point, totals.normal);
    }
    return 0;
}
