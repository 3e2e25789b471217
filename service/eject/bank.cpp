#include "service/eject/bank.hpp"

#include "service/base/log.hpp"
#include "service/base/priority.hpp"

namespace oresight::eject {
namespace {

constexpr Milliseconds retry_pause(250);

}  // namespace

Bank::Bank(const Geometry& geometry, const NozzleSettings& settings, std::unique_ptr<ValveDriver> driver)
    : orders_{.speed_m_s = geometry.speed_m_s}, driver_(std::move(driver)), schedule_(geometry, settings) {
    publish(true);
    thread_ = std::thread(&Bank::run, this);
}

void Bank::await_first_contact() const {
    std::unique_lock lock(report_mutex_);
    reported_.wait(lock, [this] { return report_.is_connected || !report_.failure.empty(); });
}

template <typename Change>
void Bank::order(Change change) {
    {
        const std::scoped_lock lock(orders_mutex_);
        if (!change(orders_)) return;
        has_orders_ = true;
    }
    ordered_.notify_one();
}

void Bank::add(Plan plan) {
    if (plan.fates.empty() && plan.correction.by == Clock::duration::zero()) return;
    order([&](Orders& orders) {
        orders.plans.push_back(std::move(plan));
        return true;
    });
}

void Bank::set_speed(double speed_m_s) {
    order([=](Orders& orders) { return std::exchange(orders.speed_m_s, speed_m_s) != speed_m_s; });
}

void Bank::hold(bool is_held) {
    order([=](Orders& orders) {
        orders.was_held = orders.was_held || is_held;
        if (orders.is_held && !is_held) orders.plans_before_release = orders.plans.size();
        return std::exchange(orders.is_held, is_held) != is_held;
    });
}

void Bank::stop() {
    order([](Orders& orders) { return orders.stops = orders.was_held = true; });
    if (thread_.joinable()) thread_.join();
}

Bank::Report Bank::report() const {
    const std::scoped_lock lock(report_mutex_);
    return report_;
}

std::vector<Fates> Bank::take_fates() {
    const std::scoped_lock lock(report_mutex_);
    return std::exchange(fates_, {});
}

void Bank::run() {
    if (!keep_time_closely() && driver_->pace().ahead == Clock::duration::zero()) {
        log::warning("the valves are timed without real-time priority, so a busy machine delays them");
    }
    for (bool goes_on = true; goes_on;) {
        const Orders orders = await_orders();
        goes_on = !orders.stops;
        const auto now = Clock::now();
        take(orders, now);
        try {
            drive(orders);
        } catch (const std::exception& error) {
            if (is_connected_) ++losses_;
            // The first try is at once, since valves may be open.
            retry_at_ = Clock::now() + (std::exchange(is_connected_, false) ? Milliseconds(0) : retry_pause);
            failure_ = error.what();
        }
        if (!is_connected_) schedule_.abandon(ShotFate::dropped, now);
        publish(!is_connected_ || !goes_on);
    }
}

Bank::Orders Bank::await_orders() {
    const auto until = next_work();
    std::unique_lock lock(orders_mutex_);
    ordered_.wait_until(lock, until, [this] { return has_orders_; });
    has_orders_ = false;
    Orders orders = std::move(orders_);
    orders_ = {.speed_m_s = orders.speed_m_s, .is_held = orders.is_held, .was_held = orders.is_held};
    return orders;
}

Clock::time_point Bank::next_work() const {
    if (!is_connected_) return retry_at_;
    const auto due = schedule_.next_due();
    return due ? std::min(*due - driver_->pace().ahead, driver_->next_call()) : driver_->next_call();
}

void Bank::take(const Orders& orders, Clock::time_point now) {
    const std::span plans(orders.plans);
    const std::size_t held = orders.is_held || orders.stops ? plans.size() : orders.plans_before_release;
    for (const Plan& plan : plans.first(held)) schedule_.add(plan, now);
    if (orders.was_held) schedule_.abandon(is_connected_ ? ShotFate::withheld : ShotFate::dropped, now);
    for (const Plan& plan : plans.subspan(held)) schedule_.add(plan, now);
    schedule_.set_speed(orders.speed_m_s, now);
}

void Bank::drive(const Orders& orders) {
    if (!is_connected_) {
        if (orders.stops || Clock::now() < retry_at_) return;
        driver_->connect();
        is_connected_ = is_closed_ = true;
    }
    if (orders.was_held && (!std::exchange(is_closed_, true) || orders.stops)) driver_->close_all();
    const auto now = Clock::now();
    if (now < next_work()) return;
    const auto [ahead, batch] = driver_->pace();
    const std::vector<Pulse> pulses = schedule_.release(now, now + ahead + batch);
    is_closed_ = is_closed_ && pulses.empty();
    const Clock::time_point delivered = driver_->fire(pulses);
    const Period call{now, Clock::now()};
    if (call.length() > slowest_call_.length() || now - slowest_call_.end > std::chrono::seconds(1)) {
        slowest_call_ = call;
    }
    schedule_.confirm(call.end, delivered);
}

void Bank::publish(bool must_wait) {
    std::unique_lock lock(report_mutex_, std::try_to_lock);
    if (!lock && !must_wait) return;
    if (!lock) lock.lock();
    report_.is_connected = is_connected_;
    report_.failure = failure_;
    report_.losses = losses_;
    report_.round_trip = slowest_call_.length();
    report_.pieces = schedule_.fates().counts();
    report_.firings = schedule_.firings();
    report_.resends = driver_->resends();
    std::ranges::move(schedule_.fates().take_settled(), std::back_inserter(fates_));
    reported_.notify_all();
}

}  // namespace oresight::eject
