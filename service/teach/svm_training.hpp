#pragma once

#include "service/taught/classifier.hpp"

namespace oresight::teach {

/// A piece of known class.
struct Example {
    Traits traits{};
    int class_number = 0;
    bool is_cut = false;
};

struct SvmSettings {
    /// The higher, the more it leans on the few traits in which the classes differ most.
    double focus = 0.5;
    /// Of the kernel, where all traits together have a variance of 1.
    double gamma = 0.55;
    /// What a wrongly judged example costs.
    double cost = 4;
};

/// Each class weighs the same, however many examples it has. One that has none is never chosen.
Classifier train_classifier(std::span<const Example* const> examples, const ClassNames& names, int cameras,
                            const SvmSettings& settings);

}  // namespace oresight::teach
