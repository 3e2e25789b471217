#include "service/explain/overlay.hpp"

#include <opencv2/imgproc.hpp>

namespace oresight {
namespace {

/// `where` has the frame's size. A speck stays visible however small the picture is.
void tint(cv::Mat3b& picture, const cv::Mat& where, const Ink& ink, double strength) {
    cv::Mat scaled;
    cv::resize(where, scaled, picture.size(), 0, 0,
               picture.cols < where.cols ? cv::INTER_AREA : cv::INTER_NEAREST);
    cv::Mat3b tinted;
    cv::addWeighted(picture, 1 - strength, cv::Mat(picture.size(), CV_8UC3, ink.scalar()), strength, 0,
                    tinted);
    tinted.copyTo(picture, scaled);
}

}  // namespace

void draw_overlay(cv::Mat3b& picture, Side side, const Layers& layers) {
    const cv::Size frame = layers.frame_size();
    if (!layers.mask(side).empty()) tint(picture, layers.mask(side) == 0, masked_ink, 0.4);
    cv::Mat where;
    if (side == Side::front) {
        cv::resize(layers.solid_cells(), where, {}, layers.step(), layers.step(), cv::INTER_NEAREST);
        tint(picture, where(cv::Rect({}, frame)), solid_ink, 0.25);
    }
    if (!layers.counted().empty()) {
        cv::copyMakeBorder(layers.counted(), where, 1, 1, 1, 1, cv::BORDER_CONSTANT | cv::BORDER_ISOLATED, 0);
        tint(picture, where, counted_ink, 0.85);
    }
    if (const cv::Rect column = layers.longest_column(); side == Side::front && !column.empty()) {
        const double scale = static_cast<double>(layers.step()) * picture.cols / frame.width;
        cv::rectangle(picture, column.tl() * scale, column.br() * scale, longest_ink.scalar(),
                      std::max(2, picture.cols / 400));
    }
}

}  // namespace oresight
