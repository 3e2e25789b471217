// Linked in under ThreadSanitizer, which cannot see how OpenCV's own threads are joined.
#include <opencv2/core/utility.hpp>

namespace {

[[gnu::constructor]] void keep_opencv_on_the_calling_thread() {
    cv::setNumThreads(0);
}

}  // namespace
