#include "kernels/cpu/cpu_backend.hpp"

#include <fmt/core.h>
#include <hwy/targets.h>

#include <algorithm>
#include <atomic>

#include "kernels/cpu/helper_pool.hpp"
#include "kernels/cpu/stages.hpp"
#include "kernels/cpu/strip.hpp"
#include "kernels/cpu/swatches.hpp"

namespace oresight {
namespace {

class CpuInspector final : public Inspector {
public:
    explicit CpuInspector(cpu::HelperPool& helpers) : helpers_(helpers) {}

    KernelOutput inspect(const Inspection& inspection) override {
        if (!inspection.model->takes_swatches) return measure(inspection);
        Inspection whole = inspection;
        whole.frame = cpu::in_colour(inspection.frame, colours_);
        if (const auto& prefilter = inspection.model->prefilter) {
            whole.frame = cpu::transformed(*prefilter, whole.frame, filtered_);
        }
        return {.cells = {.swatches = take_swatches(whole)}};
    }

private:
    Rows<Swatch> take_swatches(const Inspection& inspection) {
        const int step = inspection.model->sampling.step;
        const Size grid = swatch_grid(inspection.frame.size, step);
        std::vector<Swatch> swatches(grid.pixels());
        const int rows = divide_up(rows_per_strip(inspection), step);
        const auto start_of = [&](int strip) {
            return swatches.begin() + std::ptrdiff_t{std::min(strip * rows, grid.height)} * grid.width;
        };
        helpers_.share(std::max(divide_up(grid.height, rows), 1), [&](int strip) {
            cpu::take_swatches(inspection.frame, step, strip * rows, {start_of(strip), start_of(strip + 1)});
        });
        return {std::move(swatches), grid};
    }

    KernelOutput measure(const Inspection& inspection) {
        const Size size = inspection.frame.size;
        const bool is_front = inspection.side == Side::front;
        if (is_front) solid_.reset(size, inspection.model->sampling.step);

        if (sieved_.lock() != inspection.model) sieve_.emplace(inspection.model->cube);
        sieved_ = inspection.model;

        const int rows = rows_per_strip(inspection);
        std::atomic<std::uint32_t> sum = 0;
        std::atomic<std::uint32_t> area = 0;
        const int strips = divide_up(size.height, rows);
        if (std::ssize(counts_) < strips) counts_.resize(static_cast<std::size_t>(strips));
        std::atomic<bool> lacks_memory = false;
        helpers_.share(strips, [&](int index) {
            const cpu::Strip strip{index * rows, std::min((index + 1) * rows, size.height)};
            Rows<CellCount>& counts = counts_.begin()[index];
            counts.clear();
            try {
                const Measurement part = cpu::measure_strip(inspection, *sieve_, strip, solid_, counts);
                sum += part.sum;
                area += part.area;
            } catch (const std::bad_alloc&) {
                lacks_memory = true;
            }
        });
        if (lacks_memory) throw std::bad_alloc();
        return {{.sum = sum, .area = area, .span = is_front ? solid_.span() : 0},
                inspection.grid() ? gather_cells(inspection, strips) : Cells()};
    }

    Cells gather_cells(const Inspection& inspection, int strips) {
        Cells cells;
        if (inspection.side == Side::front) solid_.list_in(cells, inspection.model->sampling.step);
        for (const auto& counts : std::span(counts_.begin(), counts_.begin() + strips)) {
            cells.counts.append(counts, 0, counts.size());
        }
        return cells;
    }

    [[nodiscard]] int rows_per_strip(const Inspection& inspection) const {
        // A smaller strip is done before a helper has woken.
        constexpr int least_pixels = 64 * 1024;
        // Several strips a core even out late starts and busy regions.
        constexpr int strips_per_core = 6;
        const Size size = inspection.frame.size;
        const int cores = inspection.cores == Cores::idle ? helpers_.cores() : 1;
        // Of so few strips, the caller would wait for the helper's longer than it takes to do them all.
        if (cores <= 1 || size.pixels() < std::size_t{3} * least_pixels) return size.height;
        const int rows = std::max(least_pixels / size.width, divide_up(size.height, cores * strips_per_core));
        return round_up(rows, cpu::strip_alignment);
    }

    cpu::HelperPool& helpers_;
    std::weak_ptr<const Model> sieved_;
    std::optional<cpu::Sieve> sieve_;
    cpu::SolidCells solid_;
    /// One for each strip. They keep their memory from frame to frame.
    std::vector<Rows<CellCount>> counts_;
    std::vector<std::uint8_t> colours_;
    std::vector<std::uint8_t> filtered_;
};

class CpuStageRunner final : public StageRunner {
public:
    StageTimes run(const Stage& stage, const Raster& input, std::span<std::uint8_t> output) override {
        const auto start = std::chrono::steady_clock::now();
        cpu::run_stage(stage, input, output);
        return {.kernel = std::chrono::steady_clock::now() - start};
    }
};

class CpuBackend final : public Backend {
public:
    explicit CpuBackend(int cores) : cores_(cores), helpers_(cores) {}

    [[nodiscard]] std::string_view name() const override { return "cpu"; }
    [[nodiscard]] std::string device() const override {
        return fmt::format("{} {} with {}", cores_, cores_ == 1 ? "core" : "cores", cpu::instruction_set());
    }
    std::unique_ptr<Inspector> make_inspector() override { return std::make_unique<CpuInspector>(helpers_); }
    std::unique_ptr<StageRunner> make_stage_runner() override { return std::make_unique<CpuStageRunner>(); }
    void preload(const SharedModel& /*model*/) override {}
    HostMemory allocate(std::size_t bytes) override { return allocate_pages(bytes); }

private:
    int cores_;
    cpu::HelperPool helpers_;
};

}  // namespace

void avoid_avx512() {
    hwy::DisableTargets(HWY_AVX2 - 1);  // better targets have lower bits
}

std::shared_ptr<Backend> make_cpu_backend(int cores) {
    return std::make_shared<CpuBackend>(cores);
}

}  // namespace oresight
