#include <set>

#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

class Mqtt : public Line {
protected:
    void configure_broker(const Broker& broker, const std::string& keys = "", const std::string& more = "") {
        configure(listening, fmt::format("backend: cpu\n{}\nmqtt: {{broker: '{}', topic: mine, {}}}", more,
                                         broker.address(), keys));
    }

    void judge(int wanted) {
        Client client = sender();
        for (int count = 0; count < wanted; ++count) client.send_pair(++last_id_, 2 + count % 40, true);
        client.next(static_cast<std::size_t>(wanted));
    }

    /// Without the repeats, which "at least once" allows.
    static std::vector<Json> results_at(const Broker& broker, const std::string& qos = "1") {
        std::vector<Json> results = broker.messages("mine/results/main", qos);
        std::erase_if(results, [seen = std::make_shared<std::set<Seq>>()](const Json& result) {
            return !seen->insert(result.value("seq", Seq{})).second;
        });
        return results;
    }

    void await_complaint(const std::string& part) {
        await(part, [&] { return status().at("alarms").dump().find(part) != std::string::npos; });
    }
    void await_connection() {
        await("the broker", [&] { return status().at("mqtt").at("connected") == true; });
    }

    std::uint64_t last_id_ = 0;
};

TEST_F(Mqtt, EveryResultArrivesThroughOutagesAndCrashes) {
    Broker broker;
    broker.subscribe();
    configure_broker(broker);
    start();
    judge(50);
    await("the first results", [&] { return results_at(broker).size() == 50; });
    EXPECT_EQ(broker.retained("mine/status").value("state", ""), "running");

    broker.process().signal(SIGSTOP);
    judge(400);
    broker.process().signal(SIGCONT);
    broker.stop();
    await_complaint("broker_unreachable");
    judge(300);
    stop(SIGKILL);
    start();
    judge(50);
    broker.start();
    await("the rest", [&] { return results_at(broker).size() == 800; });
    EXPECT_EQ(results_at(broker), journal());
    await("the alarm to end", [&] { return !has_alarm("broker_unreachable"); });

    stop(SIGKILL);
    await("the last will", [&] { return broker.retained("mine/status").value("state", "") == "offline"; });
}

TEST_F(Mqtt, ACleanStopSendsAllAndRepeatsNothing) {
    Broker broker;
    broker.subscribe();
    configure_broker(broker, "version: 3.1.1");
    for (int round = 0; round < 2; ++round) {
        start();
        await_connection();
        judge(100);
        EXPECT_EQ(stop(), 0);
        EXPECT_EQ(broker.retained("mine/status").value("state", ""), "offline");
    }
    await("the results", [&] { return results_at(broker).size() == 200; });
    EXPECT_EQ(broker.messages("mine/results").size(), 200);
}

TEST_F(Mqtt, QuickKillsRepeatAtMostAWindowEach) {
    constexpr std::size_t kills = 10;
    constexpr std::size_t pairs_a_run = 300;
    constexpr std::size_t window = 256;
    Broker broker;
    broker.subscribe();
    configure_broker(broker);
    for (std::size_t count = 0; count < kills; ++count) {
        start();
        judge(pairs_a_run);
        await("the last window", [&] {
            const Json now = status();
            return now.at("seq").get<Seq>() - now.at("mqtt").at("seq").get<Seq>() < 50;
        });
        stop(SIGKILL);
    }
    start();
    await("the results", [&] { return results_at(broker).size() == kills * pairs_a_run; });
    EXPECT_LE(broker.messages("mine/results").size(), kills * (pairs_a_run + window));
}

TEST_F(Mqtt, GoesOnFromTheNumberThatAUserWrites) {
    Broker broker;
    broker.subscribe();
    start_with(listening);
    judge(12);
    stop();
    configure_broker(broker);
    std::size_t sent = 0;
    for (const auto& [text, unsent] : {std::pair("9\n", 3U), {"0", 12U}, {"0000010\r\n", 2U}}) {
        const Path bookmark = folder.write("state/mqtt-seq", text);
        start();
        await("the bookmark", [&] { return content_of(bookmark) == "12\n"; });
        stop();
        sent += unsent;
        await("the results", [&] { return broker.messages("mine/results").size() == sent; });
    }
}

TEST_F(Mqtt, ResultsThatWerePrunedMeanwhileAreAnnounced) {
    Broker broker;
    broker.subscribe();
    broker.stop();
    configure_broker(broker, "", "keep_results: 10");
    start();
    judge(30);
    await("the pruning", [&] { return journal().size() == 11; });
    broker.start();
    await("the results", [&] { return results_at(broker).size() == 10; });
    EXPECT_THAT(broker.messages("mine/gap"), ElementsAre(R"({"gap":{"from":1,"to":20}})"_json));
}

TEST_F(Mqtt, AMessageThatTheBrokerRefusesIsNotLost) {
    const Path rights = folder.write("rights", "topic readwrite mine/status\ntopic read #\n");
    Broker broker("allow_anonymous true\nacl_file " + rights.string());
    broker.subscribe();
    configure_broker(broker);
    start();
    judge(3);
    await_complaint("Not authorized");
    folder.write("rights", "topic readwrite #\n");
    broker.process().signal(SIGHUP);
    await("the results", [&] { return results_at(broker).size() == 3; });
}

/// For each version of the protocol.
class MqttVersion : public Mqtt, public testing::WithParamInterface<const char*> {
protected:
    void start_with_broker(Broker& broker, const std::string& keys = "") {
        broker.subscribe();
        configure_broker(broker, fmt::format("version: {}, {}", GetParam(), keys));
        start();
    }
};
INSTANTIATE_TEST_SUITE_P(Mqtt, MqttVersion, testing::Values("5", "3.1.1"));

TEST_P(MqttVersion, AStatusThatIsTooLargeForTheBrokerStopsNoResults) {
    Broker broker("allow_anonymous true\nmax_packet_size 450");
    start_with_broker(broker);
    await_alarm("broker_refuses_status");
    await_complaint("above its largest packet");
    await_connection();
    judge(5);
    await("the results", [&] { return results_at(broker).size() == 5; });
    EXPECT_EQ(broker.messages("mine/results").size(), 5);
    EXPECT_EQ(broker.retained("mine/status"), R"({"state":"running"})"_json);
    EXPECT_FALSE(has_alarm("broker_unreachable"));
}

TEST_P(MqttVersion, AResultThatIsTooLargeForTheBrokerIsNamed) {
    Broker broker("allow_anonymous true\nmax_packet_size 150");
    start_with_broker(broker);
    judge(1);
    await_complaint("bytes for mine/results/main");
    EXPECT_EQ(status().at("mqtt").at("seq"), 0);
}

TEST_P(MqttVersion, ABrokerThatRetainsNothingGetsResultsAndTheLastWill) {
    Broker broker("allow_anonymous true\nretain_available false");
    start_with_broker(broker);
    judge(5);
    await("the results", [&] { return results_at(broker).size() == 5; });
    await_complaint("retains no messages");
    EXPECT_THAT(status().dump(), testing::Not(HasSubstr("QoS")));
    stop(SIGKILL);
    await("the last will", [&] {
        const auto states = broker.messages("mine/status");
        return !states.empty() && states.back().at("state") == "offline";
    });
}

TEST_P(MqttVersion, AtQos0WhatTheBrokerNeverReadIsSentAgain) {
    Broker broker("allow_anonymous true\nmax_qos 0");
    start_with_broker(broker);
    judge(300);
    await("the receipts", [&] { return status().at("mqtt").at("seq") == 300; });
    await("the results", [&] { return results_at(broker, "0").size() == 300; });
    await_complaint("only QoS 0");
    EXPECT_EQ(broker.retained("mine/status").value("state", ""), "running");

    broker.process().signal(SIGSTOP);
    judge(20);
    stop(SIGKILL);
    EXPECT_EQ(content_of(folder / "state/mqtt-seq"), "300\n");
    broker.process().signal(SIGCONT);
    start();
    await("the rest", [&] { return results_at(broker, "0").size() == 320; });
}

TEST_P(MqttVersion, TwoDaemonsWithOneIdAreToldSoUntilOneHasItsOwn) {
    Broker broker;
    start_with_broker(broker);
    const auto rival_with = [&](const std::string& keys) {
        return Words{
            ORESIGHT_PROGRAM, "serve", "--config",
            folder.write("rival.yaml",
                         fmt::format("backend: cpu\nstate: rival\nresults: {{listen: '127.0.0.1:0'}}\n"
                                     "mqtt: {{broker: '{}', topic: mine, {}}}\nlanes: [{{name: other, "
                                     "recipe: recipe.yaml, {}}}]",
                                     broker.address(), keys, listening))};
    };
    std::optional<Process> rival(rival_with(""));
    await_complaint("another client has the id 'mine'");
    judge(50);
    await("the results", [&] { return results_at(broker).size() == 50; });
    EXPECT_TRUE(has_alarm("broker_keeps_closing"));

    rival.emplace(rival_with("client_id: second"));
    await("the rival", [&] { return broker.process().err().find(" as second ") != std::string::npos; });
    await_alarm("broker_keeps_closing", false);
}

TEST_F(Mqtt, ALanesNameStaysOneLevelOfTheTopic) {
    Broker broker;
    broker.subscribe();
    folder.write(
        "oresight.yaml",
        fmt::format("backend: cpu\nresults: {{listen: '127.0.0.1:0'}}\nmqtt: {{broker: '{}', topic: mine}}\n"
                    "lanes: [{{name: 'Süd+#1%', recipe: recipe.yaml, {}}}]",
                    broker.address(), listening));
    start();
    judge(1);
    await("the result", [&] { return broker.messages("mine/results/Süd%2B%231%25").size() == 1; });
}

TEST_F(Mqtt, TlsIsVerifiedAndThePasswordComesFromAFileOrFromSystemd) {
    const auto certify = [&](const std::string& name, const std::string& subject) {
        const std::string stem = folder / name;
        EXPECT_EQ(run({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                       "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=" + subject, "-keyout",
                       stem + ".key", "-out", stem + ".pem"})
                      .status,
                  0);
        return fmt::format("certfile {0}.pem\nkeyfile {0}.key\npassword_file {1}", stem,
                           (folder / "users").string());
    };
    run({"mosquitto_passwd", "-c", "-b", folder / "users", "sorter", "open sesame"});
    Broker broker(certify("right", "IP:127.0.0.1"));
    Broker impostor(certify("other", "DNS:elsewhere.test"));
    folder.write("secret", "\xef\xbb\xbfopen sesame\r\n");
    const auto try_with = [&](const Broker& peer, const std::string& keys, const Words& environment = {}) {
        configure_broker(peer, "username: sorter, " + keys);
        start(environment);
    };

    try_with(broker, "password_file: secret, ca_file: other.pem");
    await_complaint("certificate verify failed");
    try_with(broker, "password_file: secret, tls: true");
    await_complaint("certificate verify failed");
    try_with(impostor, "password_file: secret, ca_file: other.pem");
    await_complaint("host name verification failed");
    try_with(broker, "password_file: cube.csv, ca_file: right.pem");
    await_complaint("Not authorized");
    try_with(broker, "password_file: secret, ca_file: right.pem");
    await_connection();
    try_with(broker, "password_credential: secret, ca_file: right.pem",
             {"CREDENTIALS_DIRECTORY=" + folder.path().string()});
    judge(500);
    await("the confirmations", [&] { return status().at("mqtt").at("seq") == status().at("seq"); });
    EXPECT_THAT(daemon->err() + status().dump(), testing::Not(HasSubstr("sesame")));
}

}  // namespace
}  // namespace oresight::test
