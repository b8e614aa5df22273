// The OpenSceneGraph side of the `loading` benchmark. It loads a file and prints the time taken.
// Given OUTPUT, it then writes the scene to that file, without the optimiser that osgconv would run.
//
// usage: loading_osg INPUT [OUTPUT [WRITER_OPTIONS]]
#include <chrono>
#include <iostream>
#include <osgDB/ReadFile>
#include <osgDB/WriteFile>

int main(int argc, char** argv) {
    if (argc < 2) {
        std::cerr << "usage: loading_osg INPUT [OUTPUT [WRITER_OPTIONS]]\n";
        return 2;
    }

    const auto start = std::chrono::steady_clock::now();
    const osg::ref_ptr<osg::Node> scene = osgDB::readRefNodeFile(argv[1]);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (!scene) {
        std::cerr << "error: cannot read " << argv[1] << '\n';
        return 1;
    }
    std::cerr << "load_s=" << elapsed.count() << '\n';

    const osg::ref_ptr<osgDB::Options> options = new osgDB::Options(argc > 3 ? argv[3] : "");
    if (argc > 2 && !osgDB::writeNodeFile(*scene, argv[2], options.get())) {
        std::cerr << "error: cannot write " << argv[2] << '\n';
        return 1;
    }
    return 0;
}
