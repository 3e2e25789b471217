#include "service/pipeline/frame_worker.hpp"

#include "service/base/log.hpp"

namespace oresight {

Finding FrameWorker::inspect(const Job& job, Cores cores) {
    const Frame& frame = job.half->frame;
    const Recipe& recipe = *job.half->treatment->recipe;
    const Allocate allocate = [this](std::size_t bytes) {
        if (!turn_) turn_ = store_.turn_for(bytes);
        return store_.allocate(bytes);
    };
    Finding finding;
    try {
        std::optional<Progress::Step> step;
        if (settings_.progress != nullptr) step.emplace(settings_.progress->reading);
        const Payload payload = job.fetch(allocate);
        if (settings_.progress != nullptr) step.emplace(settings_.progress->inspecting);
        if (settings_.keeps_evidence) finding.evidence = store_.hold_as_evidence(payload, frame.side);
        const bool is_free_preview = job.may_be_last && !payload.is_borrowed && !recipe.is_stream();
        if (job.half->treatment->is_preview || is_free_preview) {
            finding.preview = store_.hold_as_preview(payload, frame.side);
        }
        picture_ = decode(payload, recipe.kernel_decoding_for(frame.side), allocate);
        finding.size = picture_.view.size;
        recipe.require_fit(frame.side, finding.size);
        if (recipe.is_stream()) {
            StripEnds& ends = finding.ends.emplace(picture_, *recipe.model);
            ends.inspect_seam(store_.exchange_last_rows(frame.side, ends.last), recipe.model, frame.side,
                              engine_.cpu());
        }
        const auto [lit, lighting] = relit_for(recipe, frame.side, picture_, allocate);
        auto measured = engine_.inspect({recipe.model, frame.side, lit.view, cores}, lit.owner);
        measured.inspected.lighting = lighting;
        if (settings_.monitor != nullptr && recipe.cameras > 1) {
            finding.outline = health::outline_of({lit.view, *recipe.model, frame.side});
        }
        measured_ = measured.inspected.totals;
        finding.outcome = std::move(measured);
    } catch (const std::exception& error) {
        Fault& fault = finding.outcome.emplace<Fault>(fault_from(error));
        fault.message = frame.about(fault.message);
    }
    held_ = {finding.evidence, finding.preview};
    return finding;
}

void FrameWorker::follow_up(const Half& half) {
    const Treatment& treatment = *half.treatment;
    try {
        if (measured_ && settings_.monitor != nullptr && !half.frame.is_stale) {
            settings_.monitor->observe({treatment.recipe->model, half.frame.side, picture_.view},
                                       *treatment.recipe, *measured_, treatment.is_sample,
                                       half.frame.arrival);
        }
    } catch (const std::exception& error) {
        log::warning("lane {}: a frame's health was not checked: {}", settings_.name, error.what());
    }
    measured_.reset();
    picture_ = {};
    turn_.reset();
    for (const auto& evidence : std::exchange(held_, {})) {
        if (evidence.use_count() > 1) {
            evidence->stop_borrowing([this](std::size_t bytes) { return store_.allocate(bytes); });
        }
    }
}

}  // namespace oresight
