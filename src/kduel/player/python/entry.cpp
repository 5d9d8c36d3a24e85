// All that the library for Python exports.
#include <kduel/base/console.hpp>
#include <kduel/player/python/interpreter.hpp>
#include <kduel/player/serve.hpp>

using kduel::python::interpreter;

extern "C" __attribute__((visibility("default"))) int kduel_serve_python(const interpreter* given) {
  try {
    kduel::python::attached = *given;
    return kduel::serve_requests();
  } catch (const std::exception& problem) {
    kduel::tell(problem.what());
    return 1;
  }
}
