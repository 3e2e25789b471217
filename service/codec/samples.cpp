#include "service/codec/samples.hpp"

#include <algorithm>

namespace oresight {
namespace {

template <int Channels>
void look_up(const cv::Mat1b& indices, const Palette& palette, cv::Mat& into) {
    std::array<cv::Vec<std::uint8_t, Channels>, 256> table;
    std::ranges::transform(palette, table.begin(), [](cv::Vec4b entry) {
        if (Channels == 2) entry[1] = entry[3];
        return cv::Vec<std::uint8_t, Channels>(&entry[0]);
    });
    for (int y = 0; y < indices.rows; ++y) {
        std::transform(indices[y], indices[y] + indices.cols, into.ptr<cv::Vec<std::uint8_t, Channels>>(y),
                       [&](std::uint8_t index) { return table[index]; });
    }
}

}  // namespace

Samples Samples::make(Size size, int type, const Allocate& allocate, ChannelOrder order) {
    const HostMemory memory = allocate(size.pixels() * static_cast<std::size_t>(CV_ELEM_SIZE(type)));
    return {memory, cv::Mat(size.height, size.width, type, memory.get()), order};
}

void copy_channels(const cv::Mat& from, cv::Mat into, int count, int first) {
    std::vector<int> pairs;
    for (int channel = 0; channel < count; ++channel) pairs.insert(pairs.end(), {channel, first + channel});
    cv::mixChannels(from, into, pairs);
}

bool is_grey_ramp(const Palette& palette) {
    for (std::size_t index = 0; index < palette.size(); ++index) {
        const auto level = static_cast<std::uint8_t>(index);
        if (palette[index] != cv::Vec4b(level, level, level, 255)) return false;
    }
    return palette.size() > 1;
}

Samples looked_up(Samples indices, const Palette& palette, const Allocate& allocate) {
    if (palette.size() < 256 &&
        cv::norm(indices.pixels, cv::NORM_INF) >= static_cast<double>(palette.size())) {
        throw FrameError(FaultCode::unreadable, "it uses more colours than the {} of its palette",
                         palette.size());
    }
    if (is_grey_ramp(palette)) return indices;
    const bool is_grey = std::ranges::all_of(
        palette, [](const cv::Vec4b& entry) { return entry[0] == entry[1] && entry[1] == entry[2]; });
    const bool has_alpha =
        std::ranges::any_of(palette, [](const cv::Vec4b& entry) { return entry[3] < 255; });
    const int channels = (is_grey ? 1 : 3) + (has_alpha ? 1 : 0);
    Samples samples = Samples::make(indices.size(), CV_8UC(channels), allocate);
    constexpr std::array look_ups{look_up<1>, look_up<2>, look_up<3>, look_up<4>};
    look_ups.at(static_cast<std::size_t>(channels - 1))(indices.pixels, palette, samples.pixels);
    return samples;
}

}  // namespace oresight
