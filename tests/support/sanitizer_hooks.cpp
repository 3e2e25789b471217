// Linked into the programs of a sanitizer's build.
#include <cstdlib>
#include <opencv2/core/utility.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/// PoCL's compiler does not free all that it takes.
extern "C" const char* __lsan_default_suppressions() {
    return "leak:libpocl.so";
}
#endif

namespace {

[[gnu::constructor]] void prepare_for_the_sanitizer() {
#ifdef __SANITIZE_ADDRESS__
    std::at_quick_exit(__lsan_do_leak_check);  // oresight skips the ordinary exit handlers
#else
    cv::setNumThreads(0);  // ThreadSanitizer cannot see how OpenCV's own threads are joined
#endif
}

}  // namespace
