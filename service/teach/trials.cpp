#include "service/teach/trials.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "service/base/error.hpp"

namespace oresight::teach {
namespace {

double share_of(int part, int whole) {
    return static_cast<double>(part) / std::max(whole, 1);
}

}  // namespace

Figures::Figures(std::span<const Trial> trials, double shift) {
    for (const Trial& trial : trials) {
        Fates& fates = trial.is_good ? good : bad;
        ++(!trial.was_found ? fates.missed : trial.margin >= shift ? fates.accepted : fates.rejected);
    }
}

double Figures::recovery() const {
    return share_of(good.accepted, good.all());
}

double Figures::purity() const {
    return share_of(good.accepted, good.accepted + bad.accepted);
}

double Figures::balanced_accuracy() const {
    return (recovery() + share_of(bad.rejected, bad.all())) / 2;
}

bool Figures::shows_separation() const {
    const double accuracy = (share_of(good.accepted, good.found()) + share_of(bad.rejected, bad.found())) / 2;
    const double error_of_guessing = std::sqrt(share_of(1, good.found()) + share_of(1, bad.found())) / 4;
    return accuracy > std::max(0.7, 0.5 + 2.5 * error_of_guessing);
}

double Figures::missed_share() const {
    return std::max(share_of(good.missed, good.all()), share_of(bad.missed, bad.all()));
}

double shift_for(const Aim& aim, std::span<const Trial> trials) {
    if (!aim.purity && !aim.recovery) return 0;
    std::vector<const Trial*> order;
    for (const Trial& trial : trials) {
        if (trial.was_found && trial.margin > Trial::hopeless) order.push_back(&trial);
    }
    std::ranges::sort(order, std::greater(), &Trial::margin);

    // The limit sinks past one piece after another.
    Figures figures(trials, -Trial::hopeless);
    std::optional<double> best_shift;
    std::pair<double, double> best_merit;
    double most_reached = 0;
    for (auto next = order.begin(); next != order.end();) {
        const double margin = (*next)->margin;
        for (; next != order.end() && (*next)->margin == margin; ++next) {
            Fates& fates = (*next)->is_good ? figures.good : figures.bad;
            ++fates.accepted;
            --fates.rejected;
        }
        const double reached = aim.purity ? figures.purity() : figures.recovery();
        const std::pair merit(aim.purity ? figures.recovery() : figures.purity(), reached);
        most_reached = std::max(most_reached, reached);
        if (reached < (aim.purity ? aim.purity : aim.recovery) || (best_shift && merit <= best_merit)) {
            continue;
        }
        best_merit = merit;
        best_shift = next == order.end() ? margin : (margin + (*next)->margin) / 2;
    }
    if (best_shift) return *best_shift;
    throw Error("no limit gives that {}; the most on these pieces is {:.1f}%{}",
                aim.purity ? "purity" : "recovery", 100 * most_reached,
                aim.purity ? "" : ", since the rest were missed or are like no others");
}

}  // namespace oresight::teach
