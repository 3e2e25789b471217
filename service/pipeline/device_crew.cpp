#include "service/pipeline/device_crew.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <thread>
#include <variant>

namespace oresight {
namespace {

struct DeviceRequest {
    DeviceRequest(Inspection wanted, Owner owner, Milliseconds limit)
        : inspection(std::move(wanted)), pixels(std::move(owner)), patience(limit) {}

    Inspection inspection;
    Owner pixels;
    Milliseconds patience;
    /// From when a thread has taken it.
    std::optional<Clock::time_point> deadline;
    /// The text is a `DeviceError`'s, so that no two threads share that exception.
    std::variant<std::monostate, KernelOutput, std::string, std::exception_ptr> answer;
    std::condition_variable answered;
};

using SharedRequest = std::shared_ptr<DeviceRequest>;

bool is_free(const SharedRequest& request) {
    return !request->deadline;
}

}  // namespace

void release_elsewhere(std::shared_ptr<void> objects) try {
    std::thread([objects = std::move(objects)]() mutable { objects.reset(); }).detach();
} catch (const std::system_error&) {
    return;  // no thread could start, so this one has released them
}

struct DeviceCrew::Desk {
    using Answer = decltype(DeviceRequest::answer);

    void work() {
        std::unique_ptr<Inspector> inspector;
        try {
            inspector = backend->make_inspector();
        } catch (const std::exception&) {
            inspector = nullptr;  // the first frame tries again, and reports it
        }
        while (true) {
            const auto [first, second] = take();
            if (!first) return;
            Answer failure;
            try {
                if (!inspector) inspector = backend->make_inspector();
                if (second) {
                    auto outputs = inspector->inspect_both(first->inspection, second->inspection);
                    give(*first, std::move(outputs[0]));
                    give(*second, std::move(outputs[1]));
                } else {
                    give(*first, inspector->inspect(first->inspection));
                }
                continue;
            } catch (const DeviceError& error) {
                failure = std::string(error.what());
            } catch (...) {
                failure = std::current_exception();
            }
            give(*first, failure);
            if (second) give(*second, failure);
            inspector = nullptr;  // its buffers may hold part of that frame's totals
        }
    }

    /// Waits for at least one. None once the crew is dismissed.
    std::array<SharedRequest, 2> take() {
        std::unique_lock lock(mutex);
        has_work.wait(lock, [&] { return is_dismissed || std::ranges::any_of(open, is_free); });
        if (is_dismissed) return {};
        const SharedRequest first = *std::ranges::find_if(open, is_free);
        first->deadline = Clock::now() + first->patience;
        const auto second = std::ranges::find_if(open, [&](const SharedRequest& request) {
            return is_free(request) && request->inspection.shares_launch_with(first->inspection);
        });
        if (second == open.end()) return {first};
        first->deadline = (*second)->deadline = *first->deadline + (*second)->patience;
        return {first, *second};
    }

    void give(DeviceRequest& request, Answer answer) {
        request.pixels = nullptr;  // so that the caller finds its buffers free again
        std::unique_lock lock(mutex);
        request.answer = std::move(answer);
        lock.unlock();
        request.answered.notify_one();
    }

    std::promise<void> released;  // first, so that it is broken last
    std::shared_ptr<Backend> backend;
    std::mutex mutex;
    std::condition_variable has_work;
    /// Those that somebody waits for, the oldest first.
    std::list<SharedRequest> open;
    bool is_dismissed = false;
};

DeviceCrew::DeviceCrew() : desk_(std::make_shared<Desk>()) {}

// It delegates, so that the destructor runs where a thread cannot start.
DeviceCrew::DeviceCrew(std::shared_ptr<Backend> backend, int threads) : DeviceCrew() {
    desk_->backend = std::move(backend);
    for (int thread = 0; thread < threads; ++thread) std::thread(&Desk::work, desk_).detach();
}

DeviceCrew::~DeviceCrew() {
    dismiss();
    release_elsewhere(std::move(desk_));
}

const std::shared_ptr<Backend>& DeviceCrew::backend() const {
    return desk_->backend;
}

std::size_t DeviceCrew::frames_in_hand() const {
    const std::scoped_lock lock(desk_->mutex);
    return desk_->open.size();
}

KernelOutput DeviceCrew::inspect(const Inspection& inspection, const Owner& pixels, Milliseconds patience) {
    const auto request = std::make_shared<DeviceRequest>(inspection, pixels, patience);
    std::unique_lock lock(desk_->mutex);
    const auto place = desk_->open.insert(desk_->open.end(), request);
    lock.unlock();
    desk_->has_work.notify_one();
    lock.lock();
    const auto is_over = [&] {
        return desk_->is_dismissed || !std::holds_alternative<std::monostate>(request->answer);
    };
    for (auto until = Clock::now() + patience; !request->answered.wait_until(lock, until, is_over);) {
        // The wait behind other frames does not count, since their own callers time them.
        if (std::ranges::all_of(desk_->open, is_free) || request->deadline == until) break;
        until = request->deadline.value_or(Clock::now() + patience);
    }
    desk_->open.erase(place);
    if (auto* output = std::get_if<KernelOutput>(&request->answer)) return std::move(*output);
    if (auto* text = std::get_if<std::string>(&request->answer)) throw DeviceError(*text);
    if (auto* failure = std::get_if<std::exception_ptr>(&request->answer)) std::rethrow_exception(*failure);
    throw DeviceError(fmt::format("it gave no answer within {} ms", patience.count()));
}

void DeviceCrew::dismiss() {
    const std::scoped_lock lock(desk_->mutex);
    desk_->is_dismissed = true;
    desk_->has_work.notify_all();
    for (const SharedRequest& request : desk_->open) request->answered.notify_one();
}

std::future<void> DeviceCrew::released() {
    return desk_->released.get_future();
}

}  // namespace oresight
