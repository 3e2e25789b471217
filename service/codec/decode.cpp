#include "service/codec/decode.hpp"

#include <opencv2/imgproc.hpp>

#include "kernels/cpu/stages.hpp"
#include "service/base/text.hpp"
#include "service/codec/formats.hpp"
#include "service/codec/lossy_mark.hpp"
#include "service/codec/matrix.hpp"

namespace oresight {
namespace {

Picture picture_of(const Samples& colour) {
    const cv::Mat& pixels = colour.pixels;
    return {colour.owner,
            {pixels.data, static_cast<std::ptrdiff_t>(pixels.step[0]), colour.size(), colour.order}};
}

Picture converted(const cv::Mat& single, int conversion, const Allocate& allocate) {
    Samples colour = Samples::make({single.cols, single.rows}, CV_8UC3, allocate);
    cv::cvtColor(single, colour.pixels, conversion);
    return picture_of(colour);
}

ImageView view_of(const Mosaic& mosaic) {
    if (std::min(mosaic.size.width, mosaic.size.height) < 3) {
        throw FrameError(FaultCode::wrong_size, "a Bayer mosaic of {}, and 3x3 is the least",
                         to_string(mosaic.size));
    }
    const int place = static_cast<int>(mosaic.pattern) - static_cast<int>(SingleChannel::bayer_rg);
    return {mosaic.top_row, mosaic.stride, mosaic.size, ChannelOrder::bgr,
            BayerPattern{place % 2, place / 2}};
}

Picture picture_of(const Mosaic& mosaic, const Decoding& decoding, const Allocate& allocate) {
    if (decoding.keeps_mosaics && !decoding.rescaling) return {mosaic.owner, view_of(mosaic), mosaic};
    return demosaic(mosaic, allocate);
}

Samples without_alpha(const Samples& samples, const Allocate& allocate) {
    Samples opaque =
        Samples::make(samples.size(), CV_MAKETYPE(samples.pixels.depth(), samples.colour_channels()),
                      allocate, samples.order);
    if (samples.colour_channels() == 3) {
        cv::cvtColor(samples.pixels, opaque.pixels, cv::COLOR_BGRA2BGR);
    } else {
        copy_channels(samples.pixels, opaque.pixels, 1);
    }
    opaque.white = samples.white;
    return opaque;
}

Samples to_8_bits(const Samples& samples, std::optional<int> bit_depth, const Allocate& allocate) {
    if (!bit_depth && !samples.white) {
        throw FrameError(
            FaultCode::unsupported,
            "16 bits a channel; set bit_depth in the recipe to the number that the camera fills");
    }
    // A camera may fill less than its file allows, but not more.
    const bool file_decides = samples.white && (!bit_depth || *samples.white < 1 << (*bit_depth - 1));
    const auto levels = static_cast<std::uint32_t>(file_decides ? *samples.white + 1 : 1 << *bit_depth);
    Samples narrow =
        Samples::make(samples.size(), CV_8UC(samples.pixels.channels()), allocate, samples.order);
    const std::span wide(samples.pixels.ptr<std::uint16_t>(),
                         narrow.pixels.total() * narrow.pixels.elemSize());
    if (const std::uint16_t largest = std::ranges::max(wide); largest >= levels) {
        throw FrameError(FaultCode::unsupported, "it holds the value {}, too large for {}", largest,
                         file_decides ? fmt::format("its header's {}", levels - 1)
                                      : fmt::format("bit_depth: {}", *bit_depth));
    }
    // For a whole number of bits, this keeps the top 8 exactly.
    const std::uint32_t factor = (1U << 24U) / levels;
    std::ranges::transform(wide, narrow.pixels.data,
                           [factor](std::uint32_t value) { return value * factor >> 16U; });
    return narrow;
}

void require_meaning(const Decoding& decoding) {
    if (!decoding.single_channel) {
        throw FrameError(FaultCode::unsupported,
                         "it has one channel; set single_channel in the recipe to grey, bayer_rg, bayer_gr, "
                         "bayer_gb or bayer_bg");
    }
}

Picture interpret(Samples samples, const Owner& file, const Decoding& decoding, const Allocate& allocate) {
    if (!samples.owner) samples.owner = file;
    if (samples.has_alpha()) samples = without_alpha(samples, allocate);
    if (samples.pixels.depth() == CV_16U) samples = to_8_bits(samples, decoding.bit_depth, allocate);
    if (samples.colour_channels() == 3) return picture_of(samples);
    const SingleChannel meaning = decoding.single_channel.value_or(SingleChannel::grey);
    if (meaning == SingleChannel::grey) return converted(samples.pixels, cv::COLOR_GRAY2BGR, allocate);
    return picture_of({samples.owner, samples.pixels.data,
                       static_cast<std::ptrdiff_t>(samples.pixels.step[0]), samples.size(), meaning},
                      decoding, allocate);
}

int type_of(RawFormat format) {
    constexpr Each<RawFormat, int> types{CV_8UC3, CV_8UC3, CV_8UC1, CV_16UC3, CV_16UC3, CV_16UC1};
    return types[format];
}

/// Raw pixels can begin with any bytes, so they are known by their number.
bool is_raw(Bytes file, const RawLayout& raw) {
    const std::size_t raw_bytes =
        raw.size.pixels() * static_cast<std::size_t>(CV_ELEM_SIZE(type_of(raw.format)));
    try {
        const ImageHeader header = read_header(ImageBytes(file));
        return file.size() == raw_bytes && header.size != raw.size;
    } catch (const FrameError&) {
        if (file.size() == raw_bytes) return true;
        throw FrameError(FaultCode::wrong_size, "it has {} bytes, and a raw {} frame of {} has {}",
                         file.size(), name_of(raw.format), to_string(raw.size), raw_bytes);
    }
}

Picture decode_raw(const Payload& payload, const RawLayout& raw, const Decoding& decoding,
                   const Allocate& allocate) {
    const bool is_red_first = raw.format == RawFormat::rgb8 || raw.format == RawFormat::rgb16;
    Samples samples{nullptr, borrow(payload.bytes.data(), raw.size, type_of(raw.format)),
                    is_red_first ? ChannelOrder::rgb : ChannelOrder::bgr};
    if (samples.colour_channels() == 1) require_meaning(decoding);
    // A socket's payload may start at any address.
    if (std::bit_cast<std::uintptr_t>(payload.bytes.data()) % samples.pixels.elemSize1() != 0) {
        samples.pixels = samples.pixels.clone();
    }
    return interpret(samples, payload.owner, decoding, allocate);
}

Picture decode_file(const Payload& payload, const Decoding& decoding, const Allocate& allocate) {
    if (!decoding.takes_lossy_evidence && is_marked_as_lossy(payload.bytes)) {
        throw FrameError(FaultCode::unsupported,
                         "it is a lossy copy of evidence, whose colours are not those that were judged");
    }
    if (decoding.raw && is_raw(payload.bytes, *decoding.raw)) {
        return decode_raw(payload, *decoding.raw, decoding, allocate);
    }
    const ImageHeader header = read_header(ImageBytes(payload.bytes));
    if (header.plain_rows && header.is_whole) {
        return {payload.owner, header.plain_rows->view(payload.bytes.data(), header.size)};
    }
    if (header.is_single_channel) require_meaning(decoding);
    if (header.single_rows && header.is_whole && decoding.single_channel != SingleChannel::grey) {
        const ImageView rows = header.single_rows->view(payload.bytes.data(), header.size);
        return picture_of({payload.owner, rows.top_row, rows.stride, rows.size, *decoding.single_channel},
                          decoding, allocate);
    }
    return interpret(read_samples(payload.bytes, header, allocate), payload.owner, decoding, allocate);
}

Picture decode_as_sent(const Payload& payload, const Decoding& decoding, const Allocate& allocate) {
    if (payload.format == PayloadFormat::image_file) return decode_file(payload, decoding, allocate);
    if (const auto pattern = pattern_of(payload.format)) {
        return picture_of({payload.owner, payload.bytes.data(), static_cast<std::ptrdiff_t>(payload.stride),
                           payload.size, *pattern},
                          decoding, allocate);
    }
    if (payload.format == PayloadFormat::mono8) {
        return converted(borrow(payload.bytes.data(), payload.size, CV_8UC1, payload.stride),
                         cv::COLOR_GRAY2BGR, allocate);
    }
    const ChannelOrder order = payload.format == PayloadFormat::rgb8 ? ChannelOrder::rgb : ChannelOrder::bgr;
    return {payload.owner,
            PlainRows{0, payload.stride, false, order}.view(payload.bytes.data(), payload.size)};
}

// It takes the nearest pixel, since blending would give colours that the camera never saw.
Picture rescaled(const ImageView& view, Rescaling sizes, const Allocate& allocate) {
    if (view.size != sizes.from) {
        throw FrameError(FaultCode::wrong_size, "it is {}, and the recipe's back_frame is {}",
                         to_string(view.size), to_string(sizes.from));
    }
    const HostMemory memory = allocate(sizes.to.pixels() * bytes_per_pixel);
    cv::Mat pixels = borrow(memory.get(), sizes.to, CV_8UC3);
    const Raster stored = as_stored(view);
    cv::resize(borrow(stored.first_row, view.size, CV_8UC3, stored.stride), pixels, pixels.size(), 0, 0,
               cv::INTER_NEAREST_EXACT);
    return {memory, view.laid_out_alike(memory.get(), sizes.to)};
}

}  // namespace

Picture demosaic(const Mosaic& mosaic, const Allocate& allocate) {
    const HostMemory memory = allocate(mosaic.size.pixels() * bytes_per_pixel);
    return {memory, cpu::demosaiced(view_of(mosaic), memory.get()), mosaic};
}

Picture decode(const Payload& payload, const Decoding& decoding, const Allocate& allocate) {
    const Picture picture = decode_as_sent(payload, decoding, allocate);
    return decoding.rescaling ? rescaled(picture.view, *decoding.rescaling, allocate) : picture;
}

std::string on_unequal_sides(Size front, Size back) {
    return fmt::format(
        "the front frame is {}, and the back frame {}; if that is right, say so in the recipe's 'frame' and "
        "'back_frame'",
        to_string(front), to_string(back));
}

std::string encode_bmp(const ImageView& view) {
    return write_bmp(to_matrix(view));
}

}  // namespace oresight
