// The benchmark's adapter for OpenSceneGraph 3.6. It has three variants: `osg-old`
// (IntersectVisitor), `osg` (LineSegmentIntersector) and `osg-kdtree` (`osg` with k-d trees).
#include <osg/Geode>
#include <osg/Geometry>
#include <osg/KdTree>
#include <osg/MatrixTransform>
#include <osgUtil/IntersectVisitor>
#include <osgUtil/LineSegmentIntersector>

#include "harness.h"

class OsgPeer {
    std::string variant;
    std::vector<osg::ref_ptr<osg::Group>> groups;  // one for each node; the first is the root

    static osg::Matrixd matrix(const Affine& m) {
        return {m[0], m[4], m[8],  0, m[1], m[5], m[9],  0,
                m[2], m[6], m[10], 0, m[3], m[7], m[11], 1};
    }
    static osg::Vec3d toOsg(const Vec& v) { return {v[0], v[1], v[2]}; }
    static Hit hit(double ratio, osg::Vec3d point, osg::Vec3d normal) {
        normal.normalize();
        return {ratio, {point[0], point[1], point[2]}, {normal[0], normal[1], normal[2]}};
    }

    // The old visitor has no early exit: it always finds and sorts every hit.
    void queryOld(const Segment* segments, size_t count, Mode mode, Totals& totals) {
        for (const Segment* s = segments; s < segments + count; s++) {
            osgUtil::IntersectVisitor visitor;
            osg::ref_ptr<osg::LineSegment> line =
                new osg::LineSegment(toOsg(s->start), toOsg(s->end));
            visitor.addLineSegment(line);
            groups[0]->accept(visitor);
            for (const osgUtil::Hit& h : visitor.getHitList(line)) {
                totals.add(
                    hit(h.getRatio(), h.getWorldIntersectPoint(), h.getWorldIntersectNormal()));
                if (mode != Mode::All) break;
            }
        }
    }

    void queryNew(const Segment* segments, size_t count, Mode mode, Totals& totals) {
        using osgUtil::Intersector;
        osg::ref_ptr<osgUtil::LineSegmentIntersector> line =
            new osgUtil::LineSegmentIntersector(osg::Vec3d(), osg::Vec3d());
        line->setIntersectionLimit(mode == Mode::All   ? Intersector::NO_LIMIT
                                   : mode == Mode::Any ? Intersector::LIMIT_ONE
                                                       : Intersector::LIMIT_NEAREST);
        osgUtil::IntersectionVisitor visitor(line);
        for (const Segment* s = segments; s < segments + count; s++) {
            visitor.reset();
            line->setStart(toOsg(s->start));
            line->setEnd(toOsg(s->end));
            groups[0]->accept(visitor);
            for (const auto& h : line->getIntersections()) {
                totals.add(hit(h.ratio, h.getWorldIntersectPoint(), h.getWorldIntersectNormal()));
                if (mode != Mode::All) break;
            }
        }
    }

public:
    explicit OsgPeer(const std::string& name) : variant(name) {
        if (name != "osg-old" && name != "osg" && name != "osg-kdtree")
            fail("unknown variant " + name);
    }

    void load(const Scene& scene) {
        std::vector<osg::ref_ptr<osg::Geode>> geodes;
        for (const Mesh& mesh : scene.meshes) {
            osg::Geometry* geometry = new osg::Geometry;
            geometry->setVertexArray(
                new osg::Vec3Array(mesh.vertices.size() / 3,
                                   reinterpret_cast<const osg::Vec3*>(mesh.vertices.data())));
            geometry->addPrimitiveSet(
                new osg::DrawElementsUInt(GL_TRIANGLES, mesh.indices.size(), mesh.indices.data()));
            geodes.push_back(new osg::Geode);
            geodes.back()->addDrawable(geometry);
        }
        for (const Node& node : scene.nodes) {
            groups.push_back(node.hasMatrix ? new osg::MatrixTransform(matrix(node.local))
                                            : new osg::Group);
            if (node.mesh >= 0) groups.back()->addChild(geodes[node.mesh]);
            if (node.parent >= 0) groups[node.parent]->addChild(groups.back());
        }
    }

    void build() {
        if (variant == "osg-kdtree") {
            osg::ref_ptr<osg::KdTreeBuilder> builder = new osg::KdTreeBuilder;
            groups[0]->accept(*builder);
        }
        groups[0]->getBound();
    }

    void query(const Segment* segments, size_t count, Mode mode, Totals& totals) {
        if (variant == "osg-old")
            queryOld(segments, count, mode, totals);
        else
            queryNew(segments, count, mode, totals);
    }

    void move(size_t node, const Affine& local, const Affine&) {
        groups[node]->asTransform()->asMatrixTransform()->setMatrix(matrix(local));
    }
    void commit() {}  // the next traversal recomputes the dirty bounds
};

int main(int argc, char** argv) { return runPeer<OsgPeer>(argc, argv); }
