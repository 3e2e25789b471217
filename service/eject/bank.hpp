#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "service/eject/schedule.hpp"
#include "service/eject/valves/valve_driver.hpp"

namespace oresight::eject {

/// Works a bank of valves from a thread of its own, and takes a lost driver up again. Any thread may call it,
/// and only `stop` and `await_first_contact` wait for the driver.
class Bank {
public:
    struct Report {
        bool is_connected = false;
        /// The last, which stays after the driver is back.
        std::string failure;
        /// Of a connection that it had.
        std::uint64_t losses = 0;
        /// The driver's slowest of about the last second.
        Clock::duration round_trip{};
        Each<ShotFate, std::uint64_t> pieces{};
        std::vector<std::uint64_t> firings;
        std::uint64_t resends = 0;
    };

    Bank(const Geometry& geometry, const NozzleSettings& settings, std::unique_ptr<ValveDriver> driver);
    ~Bank() { stop(); }
    Bank(const Bank&) = delete;
    Bank& operator=(const Bank&) = delete;

    /// Until the driver has connected or failed.
    void await_first_contact() const;
    void add(Plan plan);
    void set_speed(double speed_m_s);
    /// While it is held, all valves are closed and all shots are withheld.
    void hold(bool is_held);
    /// Closes all valves, and settles all shots. One thread calls it, once no more plans can come.
    void stop();

    [[nodiscard]] Report report() const;
    [[nodiscard]] std::vector<Fates> take_fates();

private:
    /// What other threads ask of the bank's.
    struct Orders {
        std::vector<Plan> plans;
        double speed_m_s = 0;
        bool is_held = false;
        /// Since the orders were last read, so that not even a short hold is missed.
        bool was_held = false;
        /// So many of the plans came before the last hold ended.
        std::size_t plans_before_release = 0;
        bool stops = false;
    };

    template <typename Change>
    void order(Change change);
    void run();
    [[nodiscard]] Orders await_orders();
    [[nodiscard]] Clock::time_point next_work() const;
    void take(const Orders& orders, Clock::time_point now);
    void drive(const Orders& orders);
    void publish(bool must_wait);

    std::mutex orders_mutex_;
    std::condition_variable ordered_;
    Orders orders_;
    bool has_orders_ = false;

    /// A reader may be slow, so the bank's thread waits for this only when it has no valve to work.
    mutable std::mutex report_mutex_;
    mutable std::condition_variable reported_;
    Report report_;
    std::vector<Fates> fates_;

    // Only the bank's thread touches these.
    const std::unique_ptr<ValveDriver> driver_;
    Schedule schedule_;
    bool is_connected_ = false;
    bool is_closed_ = true;
    std::string failure_;
    std::uint64_t losses_ = 0;
    Period slowest_call_;
    Clock::time_point retry_at_;

    std::thread thread_;
};

}  // namespace oresight::eject
