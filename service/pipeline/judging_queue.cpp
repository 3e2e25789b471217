#include "service/pipeline/judging_queue.hpp"

namespace oresight {

void JudgingQueue::add(Pair pair) {
    const Recipe& recipe = *pair.treatment().recipe;
    Task& task = tasks_.emplace_back();
    if (pair.is_late_partner) {
        task = {.outcome = {{std::move(pair)}}, .is_done = true};
    } else if (std::exchange(was_stream_, recipe.is_stream()) || recipe.is_stream()) {
        unstarted_.push_back(&(task = {std::move(pair), true}));
    } else if (recipe.model->lists_cells) {
        unstarted_.push_back(&(task = {std::move(pair)}));
    } else {
        task.outcome.push_back(judged_alone(std::move(pair)));
        task.is_done = true;
    }
}

bool JudgingQueue::has_task() const {
    return !unstarted_.empty() && !(unstarted_.front()->is_of_stream && is_stream_busy_);
}

JudgingQueue::Task& JudgingQueue::start_task() {
    Task& task = *unstarted_.front();
    unstarted_.pop_front();
    if (task.is_of_stream) is_stream_busy_ = true;
    return task;
}

void JudgingQueue::note_done(Task& task) {
    task.is_done = true;
    if (task.is_of_stream) is_stream_busy_ = false;
}

std::optional<std::vector<Judged>> JudgingQueue::take_done() {
    if (tasks_.empty() || !tasks_.front().is_done) return std::nullopt;
    std::vector<Judged> outcome = std::move(tasks_.front().outcome);
    tasks_.pop_front();
    return outcome;
}

}  // namespace oresight
