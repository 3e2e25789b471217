#include "service/codec/jpeg_padding.hpp"

#include <csetjmp>
#include <cstdio>

// These need <cstdio> first, and this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace oresight {
namespace {

std::size_t zeros_at_end(std::string_view text) {
    return text.size() - (text.find_last_not_of('\0') + 1);
}

struct Trial {
    std::string_view unchecked;
    jpeg_decompress_struct decoder{};
    jpeg_error_mgr errors{};
    std::jmp_buf failure{};

    /// The decoder stands before a marker, and has skipped `count` bytes since its last warning.
    bool skipped_only_zeros(std::size_t count) {
        const std::string_view read = unchecked.substr(0, unchecked.size() - decoder.src->bytes_in_buffer);
        unchecked.remove_prefix(read.size());
        std::size_t zeros = zeros_at_end(read);
        // Zeros that were decoded as pixels have taken the place of data. A few are only read ahead.
        constexpr std::size_t read_ahead = 16;
        if (decoder.input_scan_number > 0 && zeros > count + read_ahead) return false;
        // Short padding before a restart marker is counted, but reported only with a later warning.
        for (std::size_t at = 1; at < read.size() && zeros < count; ++at) {
            const auto code = static_cast<std::uint8_t>(read[at]);
            if (read[at - 1] == '\xff' && code >= JPEG_RST0 && code < JPEG_RST0 + 8) {
                zeros += zeros_at_end(read.substr(0, at - 1));
            }
        }
        return zeros >= count;
    }

    static Trial& of(j_common_ptr decoder) { return *static_cast<Trial*>(decoder->client_data); }

    [[noreturn]] static void fail(j_common_ptr decoder) {
        std::longjmp(of(decoder).failure, 1);  // NOLINT(cert-err52-cpp): libjpeg's way to give up
    }

    static void judge_message(j_common_ptr decoder, int level) {
        if (level >= 0) return;
        const jpeg_error_mgr& message = *decoder->err;
        if (message.msg_code != JWRN_EXTRANEOUS_DATA ||
            !of(decoder).skipped_only_zeros(static_cast<std::size_t>(message.msg_parm.i[0]))) {
            fail(decoder);
        }
    }

    bool passes() {
        decoder.err = jpeg_std_error(&errors);
        decoder.client_data = this;
        errors.error_exit = fail;
        errors.emit_message = judge_message;
        if (setjmp(failure) != 0) return false;  // NOLINT(cert-err52-cpp)
        jpeg_create_decompress(&decoder);
        jpeg_mem_src(&decoder, bytes_of(unchecked).data(), unchecked.size());
        jpeg_read_header(&decoder, TRUE);
        jpeg_read_coefficients(&decoder);
        return true;
    }
};

}  // namespace

bool is_sound_but_for_padding(Bytes jpeg) {
    Trial trial{text_of(jpeg)};
    const bool passes = trial.passes();
    jpeg_destroy_decompress(&trial.decoder);
    return passes;
}

}  // namespace oresight
