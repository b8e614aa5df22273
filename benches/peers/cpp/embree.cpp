// The benchmark's adapter for Embree 4. It has three variants: `embree` (defaults), `embree-robust`
// (RTC_SCENE_FLAG_ROBUST) and `embree-packet` (packets of 16 rays).
#include <embree4/rtcore.h>
#include <pmmintrin.h>

#include "harness.h"

class EmbreePeer {
    struct RawHit {
        float ratio, nx, ny, nz;
        unsigned instance;
    };
    struct Collector {
        RTCRayQueryContext context;
        std::vector<RawHit> hits;
    };

    RTCDevice device = rtcNewDevice("threads=1");
    RTCSceneFlags flags;
    bool packets;
    RTCScene top = nullptr;
    std::vector<RTCScene> meshScenes;
    std::vector<std::array<float, 9>>
        normalMatrix;  // indexed by node, which equals the instance ID
    Collector collector;

    RTCScene newScene() {
        RTCScene scene = rtcNewScene(device);
        rtcSetSceneFlags(scene, flags);
        return scene;
    }

    RTCGeometry newMesh(const Mesh& mesh) {
        RTCGeometry g = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
        void* v = rtcSetNewGeometryBuffer(g, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12,
                                          mesh.vertices.size() / 3);
        void* i = rtcSetNewGeometryBuffer(g, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12,
                                          mesh.indices.size() / 3);
        std::copy(mesh.vertices.begin(), mesh.vertices.end(), static_cast<float*>(v));
        std::copy(mesh.indices.begin(), mesh.indices.end(), static_cast<uint32_t*>(i));
        rtcCommitGeometry(g);
        return g;
    }

    void place(RTCGeometry instance, size_t node, const Affine& world) {
        float m[12];
        std::copy(world.begin(), world.end(), m);
        rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, m);
        rtcCommitGeometry(instance);
        // Normals are transformed by the cofactor matrix. It equals the inverse transpose times the
        // determinant, which is positive in the benchmark's scenes.
        auto at = [&](int r, int c) { return world[r % 3 * 4 + c % 3]; };
        for (int r = 0; r < 3; r++)
            for (int c = 0; c < 3; c++)
                normalMatrix[node][3 * r + c] =
                    at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1);
    }

    Hit finish(const Segment& s, const RawHit& raw) const {
        Hit hit{raw.ratio, {}, {raw.nx, raw.ny, raw.nz}};
        Vec& n = hit.normal;
        if (raw.instance != RTC_INVALID_GEOMETRY_ID) {
            const auto& m = normalMatrix[raw.instance];
            for (int r = 0; r < 3; r++)
                n[r] = m[3 * r] * raw.nx + m[3 * r + 1] * raw.ny + m[3 * r + 2] * raw.nz;
        }
        double scale = 1 / std::sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
        for (int k = 0; k < 3; k++) {
            n[k] *= scale;
            hit.point[k] = s.start[k] + hit.ratio * (s.end[k] - s.start[k]);
        }
        return hit;
    }

    static RTCRay ray(const Segment& s) {
        auto d = [&](int k) { return float(s.end[k] - s.start[k]); };
        return {float(s.start[0]),
                float(s.start[1]),
                float(s.start[2]),
                0,
                d(0),
                d(1),
                d(2),
                0,
                1,
                ~0u,
                0,
                0};
    }

    // Records a hit and rejects it, so that the traversal goes on.
    static void collect(const RTCFilterFunctionNArguments* a) {
        RTCHit h = rtcGetHitFromHitN(a->hit, a->N, 0);
        reinterpret_cast<Collector*>(a->context)
            ->hits.push_back({RTCRayN_tfar(a->ray, a->N, 0), h.Ng_x, h.Ng_y, h.Ng_z, h.instID[0]});
        a->valid[0] = 0;
    }

    void queryOne(const Segment& s, Mode mode, Totals& totals) {
        RTCRayHit r;
        r.ray = ray(s);
        if (mode == Mode::Nearest) {
            r.hit.geomID = r.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
            rtcIntersect1(top, &r);
            if (r.hit.geomID != RTC_INVALID_GEOMETRY_ID)
                totals.add(
                    finish(s, {r.ray.tfar, r.hit.Ng_x, r.hit.Ng_y, r.hit.Ng_z, r.hit.instID[0]}));
        } else if (mode == Mode::Any) {
            rtcOccluded1(top, &r.ray);
            totals.hits += r.ray.tfar < 0;
        } else {
            RTCOccludedArguments
                args;  // occlusion traversal does not sort children, which is faster for "all"
            rtcInitOccludedArguments(&args);
            rtcInitRayQueryContext(&collector.context);
            args.context = &collector.context;
            args.filter = collect;
            args.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
            auto& hits = collector.hits;
            hits.clear();
            rtcOccluded1(top, &r.ray, &args);
            std::sort(hits.begin(), hits.end(), [](auto& a, auto& b) { return a.ratio < b.ratio; });
            for (const RawHit& h : hits) totals.add(finish(s, h));
        }
    }

    void query16(const Segment* s, Mode mode, Totals& totals) {
        alignas(64) int valid[16];
        RTCRayHit16 p;
        for (int i = 0; i < 16; i++) {
            RTCRay r = ray(s[i]);
            p.ray.org_x[i] = r.org_x, p.ray.org_y[i] = r.org_y, p.ray.org_z[i] = r.org_z;
            p.ray.dir_x[i] = r.dir_x, p.ray.dir_y[i] = r.dir_y, p.ray.dir_z[i] = r.dir_z;
            p.ray.tnear[i] = p.ray.time[i] = 0, p.ray.tfar[i] = 1, p.ray.mask[i] = ~0u,
            p.ray.flags[i] = 0;
            p.hit.geomID[i] = p.hit.instID[0][i] = RTC_INVALID_GEOMETRY_ID;
            valid[i] = -1;
        }
        if (mode == Mode::Any)
            rtcOccluded16(valid, top, &p.ray);
        else
            rtcIntersect16(valid, top, &p);
        for (int i = 0; i < 16; i++)
            if (mode == Mode::Any)
                totals.hits += p.ray.tfar[i] < 0;
            else if (p.hit.geomID[i] != RTC_INVALID_GEOMETRY_ID)
                totals.add(finish(s[i], {p.ray.tfar[i], p.hit.Ng_x[i], p.hit.Ng_y[i], p.hit.Ng_z[i],
                                         p.hit.instID[0][i]}));
    }

public:
    explicit EmbreePeer(const std::string& name) : packets(name == "embree-packet") {
        if (name != "embree" && name != "embree-robust" && !packets)
            fail("unknown variant " + name);
        if (!device) fail("no Embree device");
        rtcSetDeviceErrorFunction(
            device, [](void*, RTCError, const char* text) { fail(text); }, nullptr);
        flags = packets ? RTC_SCENE_FLAG_NONE
                        : RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;  // for `all`
        if (name == "embree-robust") flags = flags | RTC_SCENE_FLAG_ROBUST;
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);  // as Embree's manual advises
        _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
    }

    // Flattens the scene to one level of instances. A single untransformed mesh needs no instance.
    void load(const Scene& scene) {
        top = newScene();
        if (scene.meshes.size() == 1 && std::none_of(scene.nodes.begin(), scene.nodes.end(),
                                                     [](auto& n) { return n.hasMatrix; })) {
            rtcAttachGeometry(top, newMesh(scene.meshes[0]));
            return;
        }
        for (const Mesh& mesh : scene.meshes) {
            meshScenes.push_back(newScene());
            rtcAttachGeometry(meshScenes.back(), newMesh(mesh));
        }
        normalMatrix.resize(scene.nodes.size());
        for (size_t i = 0; i < scene.nodes.size(); i++) {
            if (scene.nodes[i].mesh < 0) continue;
            RTCGeometry instance = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
            rtcSetGeometryInstancedScene(instance, meshScenes[scene.nodes[i].mesh]);
            place(instance, i, scene.nodes[i].world);
            rtcAttachGeometryByID(top, instance, i);
        }
    }

    void build() {
        for (RTCScene scene : meshScenes) rtcCommitScene(scene);
        commit();
    }

    void query(const Segment* segments, size_t count, Mode mode, Totals& totals) {
        size_t i = 0;
        if (packets && mode != Mode::All)
            for (; i + 16 <= count; i += 16) query16(segments + i, mode, totals);
        for (; i < count; i++) queryOne(segments[i], mode, totals);
    }

    // After moves, `commit` rebuilds the TLAS with Embree's default settings, because a DYNAMIC
    // scene with LOW build quality is slower in this benchmark.
    void move(size_t node, const Affine& local, const Affine& parent) {
        place(rtcGetGeometry(top, node), node, compose(parent, local));
    }
    void commit() { rtcCommitScene(top); }

    // Embree refits only the meshes of a dynamic scene of low quality. The first commits with those
    // settings build a new BVH, so they come before the timed frames.
    void beginRefits() {
        rtcSetSceneFlags(top, flags | RTC_SCENE_FLAG_DYNAMIC);
        rtcSetSceneBuildQuality(top, RTC_BUILD_QUALITY_LOW);
        rtcSetGeometryBuildQuality(onlyMesh(), RTC_BUILD_QUALITY_REFIT);
        for (int i = 0; i < 2; i++) refit();
    }
    RTCGeometry onlyMesh() { return rtcGetGeometry(top, 0); }
    float* vertices() {
        return static_cast<float*>(rtcGetGeometryBufferData(onlyMesh(), RTC_BUFFER_TYPE_VERTEX, 0));
    }
    void refit() {
        rtcUpdateGeometryBuffer(onlyMesh(), RTC_BUFFER_TYPE_VERTEX, 0);
        rtcCommitGeometry(onlyMesh());
        commit();
    }
};

template <>
constexpr bool canRefit<EmbreePeer> = true;

int main(int argc, char** argv) { return runPeer<EmbreePeer>(argc, argv); }
