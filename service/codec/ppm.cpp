#include <boost/endian/conversion.hpp>

#include "service/base/text.hpp"
#include "service/codec/formats.hpp"

namespace oresight {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";

/// Takes the next number from `text`, with the blanks and comments before it.
std::int64_t take_number(std::string_view& text) {
    const auto skip_to = [&](std::size_t place) { text.remove_prefix(std::min(place, text.size())); };
    for (skip_to(text.find_first_not_of(blanks)); text.starts_with('#');
         skip_to(text.find_first_not_of(blanks))) {
        skip_to(text.find_first_of("\r\n"));
    }
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    const auto number = parse_number<std::int64_t>(digits);
    if (!number) {
        throw FrameError(FaultCode::unreadable, "the PPM is damaged or cut short: a number is missing");
    }
    skip_to(digits.size());
    return *number;
}

/// How much of `text`, which follows the header's last number, is not yet pixels. One blank is the rule,
/// and pixels can look like blanks and comments, so more counts only within the file's `spare` bytes.
std::size_t gap_before_pixels(std::string_view text, std::size_t spare) {
    const auto is_text = [](unsigned char letter) { return letter >= ' ' || letter == '\t'; };
    std::size_t gap = 1;
    for (std::size_t mark = text.find_first_not_of(blanks);
         mark < spare && mark < text.size() && text[mark] == '#';
         mark = text.find_first_not_of(blanks, gap)) {
        const std::size_t end = text.find_first_of("\r\n", mark);
        if (end >= spare || !std::ranges::all_of(text.substr(mark, end - mark), is_text)) break;
        gap = end + 1;
    }
    if (gap == 1 && blanks.find(text.front()) == std::string_view::npos) {
        throw FrameError(FaultCode::unreadable, "the PPM is damaged or cut short: its header does not end");
    }
    const bool has_plain_end = gap == 1 && text.front() == '\n';
    if (has_plain_end || gap >= spare || !text.substr(gap).starts_with('\n')) return gap;
    if (gap + 1 < spare) {
        throw FrameError(
            FaultCode::unreadable,
            "the PPM has spare bytes and a header that may end with CR LF, which would shift every colour");
    }
    return gap + 1;
}

class PpmFile {
public:
    explicit PpmFile(const ImageBytes& bytes) {
        const std::string start = bytes.slice(0, 2048);
        std::string_view rest = std::string_view(start).substr(2);
        const std::int64_t width = take_number(rest);
        const std::int64_t height = take_number(rest);
        const std::int64_t white = take_number(rest);
        header_ = {.format = ImageFormat::ppm,
                   .size = checked_frame_size(width, height),
                   .is_single_channel = start[1] == '2' || start[1] == '5',
                   .has_16_bits = white > 255};
        if (rest.empty()) throw ends_within_header();
        if (white < 255 || white > 65535) {
            throw FrameError(FaultCode::unsupported, "a PPM whose values end at {}, not 255 to 65535", white);
        }
        white_ = static_cast<int>(white);
        is_text_ = start[1] < '5';
        first_byte_ = start.size() - rest.size();

        // As text, each value takes at least a blank and a digit.
        const std::size_t pixel_bytes = values() * (is_text_ || header_.has_16_bits ? 2 : 1);
        const std::size_t spare = bytes.size() - std::min(first_byte_ + pixel_bytes, bytes.size());
        if (!is_text_) first_byte_ += gap_before_pixels(rest, spare);
        header_.is_whole = first_byte_ + pixel_bytes <= bytes.size();
        if (!is_text_ && !header_.has_16_bits && !header_.is_single_channel) {
            header_.plain_rows = {first_byte_, static_cast<std::size_t>(3 * width), false, ChannelOrder::rgb};
        }
    }

    [[nodiscard]] const ImageHeader& header() const { return header_; }

    [[nodiscard]] Samples read(Bytes file, const Allocate& allocate) const {
        const int type = CV_MAKETYPE(header_.has_16_bits ? CV_16U : CV_8U, channels());
        const Bytes data = file.subspan(first_byte_);
        if (!is_text_ && !header_.has_16_bits) {
            return {nullptr, borrow(data.data(), header_.size, type), ChannelOrder::rgb};
        }
        Samples samples = Samples::make(header_.size, type, allocate, ChannelOrder::rgb);
        if (header_.has_16_bits && white_ < 65535) samples.white = white_;
        const std::size_t count = values();
        auto* const wide = samples.pixels.ptr<std::uint16_t>();
        if (!is_text_) {
            for (std::size_t at = 0; at < count; ++at) wide[at] = boost::endian::load_big_u16(&data[2 * at]);
        } else if (header_.has_16_bits) {
            read_text(text_of(data), std::span(wide, count));
        } else {
            read_text(text_of(data), std::span(samples.pixels.data, count));
        }
        return samples;
    }

private:
    [[nodiscard]] int channels() const { return header_.is_single_channel ? 1 : 3; }
    [[nodiscard]] std::size_t values() const {
        return header_.size.pixels() * static_cast<std::size_t>(channels());
    }

    template <typename Value>
    void read_text(std::string_view text, std::span<Value> into) const {
        for (Value& value : into) {
            const std::int64_t number = take_number(text);
            if (number > white_) {
                throw FrameError(FaultCode::unreadable, "it holds the value {}, and its header allows {}",
                                 number, white_);
            }
            value = static_cast<Value>(number);
        }
        if (text.empty()) {
            throw FrameError(FaultCode::unreadable, "the PPM may be cut short within its last number");
        }
    }

    ImageHeader header_;
    int white_ = 255;
    bool is_text_ = false;
    std::size_t first_byte_ = 0;
};

}  // namespace

ImageHeader ppm_header(const ImageBytes& bytes) {
    return PpmFile(bytes).header();
}

Samples read_ppm(Bytes file, const Allocate& allocate) {
    return PpmFile(ImageBytes(file)).read(file, allocate);
}

std::string write_ppm(const cv::Mat& pixels) {
    CV_Assert(pixels.channels() == 1 || pixels.channels() == 3);
    cv::Mat stored = in_rgb_order(pixels);
    const bool has_16_bits = stored.depth() == CV_16U;
    if (has_16_bits) {
        for (auto& value : cv::Mat_<std::uint16_t>(stored.reshape(1))) {
            boost::endian::native_to_big_inplace(value);
        }
    }
    return fmt::format("P{}\n{} {}\n{}\n{}", stored.channels() == 1 ? 5 : 6, stored.cols, stored.rows,
                       has_16_bits ? 65535 : 255, text_of({stored.datastart, stored.dataend}));
}

}  // namespace oresight
