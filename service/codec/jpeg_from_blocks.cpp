#include "service/codec/jpeg_from_blocks.hpp"

#include <csetjmp>
#include <cstdio>

#include "service/base/error.hpp"

// It needs <cstdio> first.
#include <jpeglib.h>

namespace oresight {
namespace {

class BlockWriter {
public:
    BlockWriter() = default;
    BlockWriter(const BlockWriter&) = delete;
    BlockWriter& operator=(const BlockWriter&) = delete;
    ~BlockWriter() {
        jpeg_destroy_compress(&encoder_);
        std::free(file_);  // NOLINT(cppcoreguidelines-no-malloc): libjpeg made it so
    }

    std::string write(const JpegBlocks& blocks) && {
        encoder_.err = jpeg_std_error(&errors_);
        encoder_.client_data = this;
        errors_.error_exit = [](j_common_ptr encoder) {
            std::longjmp(static_cast<BlockWriter*>(encoder->client_data)->failure_,
                         1);  // NOLINT(cert-err52-cpp): libjpeg's way to give up
        };
        if (setjmp(failure_) != 0) {  // NOLINT(cert-err52-cpp)
            throw Error("no JPEG could be made: libjpeg's error {}", errors_.msg_code);
        }
        jpeg_create_compress(&encoder_);
        jpeg_mem_dest(&encoder_, &file_, &bytes_);
        describe(blocks);
        add_levels(blocks);
        jpeg_finish_compress(&encoder_);
        return {file_, file_ + bytes_};
    }

private:
    static constexpr std::size_t channels = JpegBlocks::channels;

    void describe(const JpegBlocks& blocks) {
        encoder_.image_width = static_cast<JDIMENSION>(blocks.size.width);
        encoder_.image_height = static_cast<JDIMENSION>(blocks.size.height);
        encoder_.input_components = channels;
        encoder_.in_color_space = JCS_YCbCr;
        jpeg_set_defaults(&encoder_);
        for (std::size_t channel = 0; channel < channels; ++channel) {
            std::array<unsigned, JpegBlocks::frequencies> steps{};
            std::ranges::transform(blocks.steps, steps.begin(), [channel](const auto& each) {
                return static_cast<unsigned>(each.at(channel));
            });
            jpeg_component_info& component = encoder_.comp_info[channel];
            component.h_samp_factor = component.v_samp_factor = 1;
            component.quant_tbl_no = static_cast<int>(channel);
            jpeg_add_quant_table(&encoder_, component.quant_tbl_no, steps.data(), 100, TRUE);
        }
        encoder_.optimize_coding = TRUE;
        // The means, each colour, and slow and fast waves of brightness get codes of their own.
        static constexpr std::array<jpeg_scan_info, 5> scans{{{3, {0, 1, 2}, 0, 0, 0, 0},
                                                              {1, {0}, 1, 8, 0, 0},
                                                              {1, {1}, 1, 63, 0, 0},
                                                              {1, {2}, 1, 63, 0, 0},
                                                              {1, {0}, 9, 63, 0, 0}}};
        encoder_.scan_info = scans.data();
        encoder_.num_scans = scans.size();
    }

    void add_levels(const JpegBlocks& blocks) {
        auto* const common =
            reinterpret_cast<j_common_ptr>(&encoder_);  // NOLINT(cppcoreguidelines-pro-type-reinterpret-cast)
        const auto columns = static_cast<JDIMENSION>(blocks.grid().width);
        const auto rows = static_cast<JDIMENSION>(blocks.grid().height);
        for (jvirt_barray_ptr& plane : planes_) {
            plane = encoder_.mem->request_virt_barray(common, JPOOL_IMAGE, FALSE, columns, rows, 1);
        }
        jpeg_write_coefficients(&encoder_, planes_.data());
        for (std::size_t channel = 0; channel < channels; ++channel) {
            auto block = blocks.levels.begin();
            for (JDIMENSION row = 0; row < rows; ++row) {
                for (auto& levels :
                     std::span(*encoder_.mem->access_virt_barray(common, planes_.at(channel), row, 1, TRUE),
                               columns)) {
                    std::ranges::transform(*block++, std::begin(levels),
                                           [channel](const auto& each) { return each.at(channel); });
                }
            }
        }
    }

    jpeg_compress_struct encoder_{};
    jpeg_error_mgr errors_{};
    std::jmp_buf failure_{};
    std::array<jvirt_barray_ptr, channels> planes_{};
    unsigned char* file_ = nullptr;
    unsigned long bytes_ = 0;
};

}  // namespace

std::string jpeg_from(const JpegBlocks& blocks) {
    return BlockWriter().write(blocks);
}

}  // namespace oresight
