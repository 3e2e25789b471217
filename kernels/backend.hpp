#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "kernels/image.hpp"
#include "kernels/model.hpp"

namespace oresight {

/// A device is missing, failed, or gave a wrong answer.
class DeviceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Whether a frame may borrow idle cores, which pays only while no other frames wait for them.
enum class Cores { one, idle };

/// One frame to measure. The side's mask, if there is one, must fit the frame.
struct Inspection {
    SharedModel model;
    Side side = Side::front;
    ImageView frame;
    Cores cores = Cores::one;
    /// In place of the model's, as for drawing single pixels.
    std::optional<CellGrid> own_grid;

    /// Nothing where no cells are wanted.
    [[nodiscard]] std::optional<CellGrid> grid() const {
        if (own_grid || !model->lists_cells) return own_grid;
        return CellGrid{model->sampling.step, side == Side::back && model->mirrors_back};
    }

    /// Whether a device can measure both in one launch.
    [[nodiscard]] bool shares_launch_with(const Inspection& other) const {
        return model == other.model && !model->takes_swatches && frame.size == other.frame.size &&
               frame.bayer.has_value() == other.frame.bayer.has_value() && !own_grid && !other.own_grid;
    }
};

/// All that the kernels say of one frame.
struct KernelOutput {
    Measurement totals;
    /// Empty unless the inspection has a grid.
    Cells cells;

    friend bool operator==(const KernelOutput&, const KernelOutput&) = default;
};

/// One thread's share of a back end. It does not outlive its back end, and is not used again once a device
/// has failed in it.
class Inspector {
public:
    virtual ~Inspector() = default;
    virtual KernelOutput inspect(const Inspection& inspection) = 0;
    virtual std::array<KernelOutput, 2> inspect_both(const Inspection& first, const Inspection& second) {
        return {inspect(first), inspect(second)};
    }
};

/// Runs single image stages, and times them. One thread at a time uses it, and it does not outlive its back
/// end.
class StageRunner {
public:
    virtual ~StageRunner() = default;
    /// Fills `output` with tight rows.
    virtual StageTimes run(const Stage& stage, const Raster& input, std::span<std::uint8_t> output) = 0;
};

/// Page-aligned bytes, which stay valid after their back end is gone.
using HostMemory = std::shared_ptr<std::uint8_t>;

/// Something that can measure frames. Any thread may call it.
class Backend {
public:
    virtual ~Backend() = default;

    /// "cpu" or "opencl".
    [[nodiscard]] virtual std::string_view name() const = 0;
    [[nodiscard]] virtual std::string device() const = 0;
    [[nodiscard]] virtual std::unique_ptr<Inspector> make_inspector() = 0;
    [[nodiscard]] virtual std::unique_ptr<StageRunner> make_stage_runner() = 0;
    /// Does now what the model's first frame would otherwise wait for, and tests the kernels that only it
    /// needs.
    virtual void preload(const SharedModel& model) = 0;
    /// The memory from which this back end reads frames fastest. Any other memory works too.
    [[nodiscard]] virtual HostMemory allocate(std::size_t bytes) = 0;
};

}  // namespace oresight
