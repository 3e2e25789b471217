#include "service/outlets/mqtt/publisher.hpp"

#include <mosquitto.h>

#include "service/base/log.hpp"
#include "service/base/priority.hpp"
#include "service/base/ticker.hpp"
#include "service/outlets/mqtt/bookmark.hpp"
#include "service/outlets/mqtt/hang_ups.hpp"
#include "service/outlets/mqtt/negotiation.hpp"

namespace oresight::mqtt {
namespace {

constexpr std::size_t most_unconfirmed = 256;
constexpr std::chrono::seconds status_period(5);
constexpr std::chrono::seconds longest_pause(5);
constexpr std::chrono::seconds longest_farewell(3);
constexpr const char* status_alarm_name = "broker_refuses_status";

/// What makes the status worth sending before its time.
std::string headline_of(const Status& status) {
    std::string headline;
    for (const Alarm& alarm : status.alarms) headline += alarm.name + alarm.lane;
    for (const LaneStatus& lane : status.lanes) headline += lane.recipe->hash + std::string(lane.obstacle);
    return headline;
}

class Publisher final : public Outlet {
public:
    Publisher(Settings settings, DaemonView& daemon)
        : settings_(std::move(settings)),
          daemon_(daemon),
          alarm_(daemon.alarms(), "broker_unreachable"),
          reader_(daemon.feed(), daemon.state_folder()),
          bookmark_(daemon.state_folder() / "mqtt-seq", daemon.feed().newest()),
          listening_(daemon.feed().listen([this](const Record&) {
              if (!has_news_.exchange(true)) wakeup_.signal();
          })),
          thread_([this](const std::stop_token& stop) { run(stop); }) {}

    [[nodiscard]] std::string address() const override { return settings_.broker.text(); }
    void amend(Status& status) const override { status.broker = {is_connected_, bookmark_.seq()}; }

private:
    void run(const std::stop_token& stop) {
        stand_back_for_verdicts(0);
        const std::stop_callback wake(stop, [this] { wakeup_.signal(); });
        Clock::duration pause{};
        while (sleep_unless_stopped(stop, pause)) {
            try {
                if (const auto session = negotiate(settings_, wakeup_, stop)) attend(*session, stop);
            } catch (const std::exception& error) {
                hang_ups_.forget_streak();
                closing_alarm_.clear();
                if (!stop.stop_requested()) complain(error);
            }
            pause = std::clamp<Clock::duration>(is_connected_.exchange(false) ? pause / 2 : 2 * pause,
                                                Milliseconds(250), longest_pause);
            bookmark_.save();
        }
    }

    void complain(const std::exception& error) {
        alarm_.raise(fmt::format("results wait in the journal; check the MQTT broker at {}: {}", address(),
                                 error.what()));
    }

    void attend(Session& session, const std::stop_token& stop) try {
        features_alarm_.set(describe_lack(session.features()));
        hang_ups_.note_start(Clock::now());
        converse(session, stop);
    } catch (const HungUp& error) {
        if (session.has_delivered_status()) hang_ups_.note_status_delivered();
        hang_ups_.note_end(Clock::now(), is_connected_,
                           settings_.speaks_version_5 ? 0 : session.pending_status_bytes());
        if (!is_connected_ || !hang_ups_.suggest_rival(Clock::now())) return complain(error);
        closing_alarm_.raise(fmt::format(
            "the MQTT broker keeps closing the connection, as it does when another client has the id '{}'; "
            "give each daemon its own 'topic', and its own 'client_id' where that is set",
            settings_.client_id));
    }

    void converse(Session& session, const std::stop_token& stop) {
        sent_ = bookmark_.seq();
        next_status_ = next_chores_ = {};
        // A broker may take the connection and then refuse the messages.
        for (const Seq backlog_start = sent_; !stop.stop_requested();) {
            send_some(session);
            if (Clock::now() >= next_chores_) do_chores(session);
            exchange(session);
            if (!is_connected_ && session.confirmed() &&
                (session.confirmed() > backlog_start || sent_ == backlog_start)) {
                is_connected_ = true;
                alarm_.clear();
                if (!hang_ups_.suggest_rival(Clock::now())) {
                    log::info("publishing to the MQTT broker at {}, under {}", address(), settings_.topic);
                }
            }
        }
        take_leave(session);
    }

    void take_leave(Session& session) {
        const auto deadline = Clock::now() + longest_farewell;
        const auto flush = [&] {
            for (send_some(session); session.unconfirmed() > 0 && Clock::now() < deadline;
                 send_some(session)) {
                exchange(session);
            }
            return session.unconfirmed() == 0;
        };
        if (!flush()) return;  // the last will then speaks for us
        session.publish_state(offline_status, sent_);
        if (flush()) session.take_leave();
    }

    void exchange(Session& session) {
        session.exchange(wakeup_);
        bookmark_.move_to(session.confirmed().value_or(bookmark_.seq()));
    }

    void send_some(Session& session) {
        has_news_ = false;
        if (session.unconfirmed() > most_unconfirmed / 2) return;
        reader_.read_on(
            sent_, most_unconfirmed / 2,
            [&](const Record& record) {
                session.publish(settings_.results_topic(record.lane), record.json, sent_);
            },
            [&](const std::string& gap) { session.publish(settings_.gap_topic(), gap, sent_); });
    }

    void do_chores(Session& session) {
        const auto now = Clock::now();
        next_chores_ = now + std::chrono::seconds(1);
        if (!hang_ups_.suggest_rival(now)) closing_alarm_.clear();
        const std::size_t fatal_bytes = hang_ups_.fatal_status_bytes(now);
        const std::string refusal =
            fatal_bytes == 0
                ? session.status_refusal()
                : fmt::format("it hangs up on {} bytes, so they are probably above its largest packet",
                              fatal_bytes);
        if (!refusal.empty()) {
            status_alarm_.raise(fmt::format("results go out, but the broker refuses {}: {}",
                                            settings_.status_topic(), refusal));
        } else if (session.has_delivered_status()) {
            status_alarm_.clear();
        }
        Status status = daemon_.status();
        // It is wrong in a status that arrives, and could be what keeps one too large.
        std::erase_if(status.alarms, [](const Alarm& alarm) { return alarm.name == status_alarm_name; });
        if (std::exchange(headline_, headline_of(status)) == headline_ && now < next_status_) return;
        next_status_ = now + status_period;
        if (fatal_bytes != 0) return session.publish_state(running_status, sent_);
        session.publish_status(to_line(to_json(status)), sent_);
    }

    const Settings settings_;
    DaemonView& daemon_;
    const AlarmSwitch alarm_;
    const AlarmSwitch status_alarm_{daemon_.alarms(), status_alarm_name};
    const AlarmSwitch features_alarm_{daemon_.alarms(), "broker_lacks_features"};
    const AlarmSwitch closing_alarm_{daemon_.alarms(), "broker_keeps_closing"};
    FeedReader reader_;
    Bookmark bookmark_;
    Wakeup wakeup_;
    std::atomic<bool> has_news_ = false;
    std::atomic<bool> is_connected_ = false;

    // Only the publisher's thread touches these.
    HangUps hang_ups_;
    Seq sent_ = 0;
    std::string headline_;
    Clock::time_point next_status_;
    Clock::time_point next_chores_;

    Subscription listening_;
    std::jthread thread_;
};

}  // namespace

std::unique_ptr<Outlet> open_publisher(const Settings& settings, DaemonView& daemon) {
    std::ignore = settings.password();
    mosquitto_lib_init();
    return std::make_unique<Publisher>(settings, daemon);
}

}  // namespace oresight::mqtt
