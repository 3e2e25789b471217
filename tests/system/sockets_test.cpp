#include <sys/resource.h>

#include <deque>
#include <thread>

#include "tests/system/line.hpp"

namespace oresight::test {
namespace {

using FrameSocket = Line;
using ResultsPort = Line;

TEST_F(FrameSocket, TakesEveryFormatAndAnswersOnceForEachConnection) {
    start_with("listen: 'unix:frames.sock'");
    Client client = sender();
    const std::string bgr = stone_pixels(10);
    std::string padded_rgb;
    for (std::size_t at = 0; at < bgr.size(); at += 3) {
        padded_rgb += std::string{bgr[at + 2], bgr[at + 1], bgr[at]} + ((at + 3) % 288 == 0 ? "pad" : "");
    }
    FrameHeader header = stone_header(UINT64_MAX, front, true);
    header.format = 1;
    header.row_bytes = 291;
    client.send_frame(header, padded_rgb);
    client.send_frame({.side = 1, .format = 2, .flags = 1, .id = UINT64_MAX}, stone_file(5, ".png"));

    std::string mosaic;
    for (int pair = 0; pair < 16 * 8; ++pair) mosaic += pair / 8 % 2 == 0 ? "\x3c\x78" : "\x78\xc8";
    for (const std::uint8_t side : {std::uint8_t{0}, std::uint8_t{1}}) {
        client.send_frame({.side = side, .format = 3, .flags = 1, .id = 2, .width = 16, .height = 16},
                          mosaic);
    }
    client.finish_sending();
    EXPECT_THAT(briefs(client.next(3)),
                ElementsAre("18446744073709551615 accept 150", "2 empty 392", "null"));
}

TEST_F(FrameSocket, ABadHeaderGetsAReplyAndOneFaultAndTheStreamGoesOn) {
    start_with(listening);
    Client client = sender();
    Client results_client = subscriber();
    const std::vector<std::tuple<FrameHeader, std::string, std::string>> cases{
        {{.format = 9}, "format is 9", "unsupported"},
        {{.flags = 4}, "flags are 4", "unsupported"},
        {{.width = 60000, .height = 60000}, "60000x60000", "too_large"},
        {{.width = 2, .height = 2}, "payload has 3 bytes", "wrong_size"},
        {{.width = 2, .height = 1, .row_bytes = 3}, "cannot hold 2 pixels", "wrong_size"}};
    for (const auto& [header, message, fault] : cases) {
        client.send_frame(header, "abc");
        EXPECT_THAT(client.next().at("message").get<std::string>(), HasSubstr(message));
        client.send_stone(0, back, 2);
        EXPECT_EQ(brief(results_client.next()), "0 " + fault);
    }
    client.write(text_of(FrameHeader{.format = 2, .payload_bytes = UINT32_MAX}));
    EXPECT_THAT(briefs(client.next(2)), ElementsAre(HasSubstr("the limit is"), "null"));

    Client browser = sender();
    browser.write("GET /index.html HTTP/1.1\r\nHost: localhost\r\n\r\n");
    EXPECT_THAT(briefs(browser.next(2)), ElementsAre(HasSubstr("ORSF"), "null"));
}

TEST_F(FrameSocket, ASenderThatStallsOrLeavesInMidFrameIsOneFaultAndItsBufferReturns) {
    start_with("listen: '127.0.0.1:0', pair_timeout_ms: 200, max_connections: 200");
    Client results_client = subscriber();
    const Client stalled = sender();
    stalled.write(text_of(stone_header(0, front)) + "half");
    EXPECT_EQ(brief(results_client.next()), "0 unreadable");
    for (std::uint64_t id = 1; id <= 100; ++id) sender().write(text_of(stone_header(id, front)) + "half");
    for (const Json& result : results_client.next(100)) EXPECT_EQ(result.at("error"), "unreadable");
    sender().send_pair(101, 9);
    EXPECT_EQ(brief(results_client.next()), "101 accept 180");
}

TEST_F(FrameSocket, OneCameraFarAheadDoesNotStarveTheOther) {
    start_with(listening);
    const Client ahead = sender();
    for (std::uint64_t id = 0; id < 3000; ++id) ahead.send_stone(id, front, 2 + static_cast<int>(id % 40));
    Client behind = sender();
    for (std::uint64_t id = 0; id < 3000; ++id) behind.send_stone(id, back, 2, true);
    for (const Json& result : behind.next(3000)) {
        ASSERT_EQ(result.at("sum_front"), 20 + std::stoi(result.at("frame").get<std::string>()) % 40 * 10);
    }
}

TEST_F(FrameSocket, ALatePartnerThatAsksGetsItsPairsFault) {
    start_with("listen: '127.0.0.1:0', pair_timeout_ms: 1000");
    Client first = sender();
    for (const unsigned id : {1U, 2U}) first.send_stone(id, front, 2, true);
    const Json fault = first.next(2).at(0);
    first.send_stone(2, back, 2, true);
    Client second = sender();
    second.send_stone(1, back, 2, true);
    EXPECT_EQ(second.next(), fault);
    first.finish_sending();
    EXPECT_TRUE(first.next().is_null()) << "a connection gets each line once";
}

TEST_F(FrameSocket, AStopFinishesThePairsInHand) {
    start_with(listening);
    Client results_client = subscriber();
    Client client = sender();
    for (std::uint64_t id = 1; id <= 50; ++id) client.send_pair(id, 9, true);
    client.send_stone(51, front, 9, true);
    EXPECT_EQ(stop(), 0);
    for (Client* reader : {&client, &results_client}) {
        const Words lines = briefs(reader->next(52));
        EXPECT_THAT(Words(lines.end() - 3, lines.end()),
                    ElementsAre("50 accept 180", "51 missing_back", "null"));
    }
}

class RunningOutOfDescriptors : public Line {
protected:
    static constexpr rlim_t limit = 128;

    void SetUp() override {
        write_file(config,
                   "backend: cpu\nresults: {listen: '127.0.0.1:0'}\nhttp: {listen: '127.0.0.1:0'}\n"
                   "modbus: {listen: '127.0.0.1:0'}\nlanes:\n"
                   "- {name: main, recipe: recipe.yaml, watch: in, pair_timeout_ms: 600000}\n"
                   "- {name: stream, recipe: recipe.yaml, listen: '127.0.0.1:0', pair_timeout_ms: 600000,\n"
                   "   max_connections: 100}\n");
        start();
        watcher.emplace(results);
        const Json status = watcher->ask("SUBSCRIBE\nSTATUS");
        frames = status.at("lanes").at(1).at("source");
        http = status.at("addresses").at("http");
        modbus = status.at("addresses").at("modbus");
        const rlimit files{limit, limit};
        ASSERT_EQ(prlimit(daemon->pid(), RLIMIT_NOFILE, &files, nullptr), 0);
    }

    /// Connects, asks and stays. Returns the first line of the answer.
    std::string join(const std::string& address, const std::string& request) {
        Client& client = clients.emplace_back(address);
        client.write(request);
        return client.receive_line().value_or("");
    }
    void fill(const std::string& address, const std::string& request, const std::string& refusal) {
        for (rlim_t count = 0; join(address, request).find(refusal) == std::string::npos; ++count) {
            ASSERT_LT(count, limit);
        }
    }

    static std::string pixel(std::uint8_t side) {
        return text_of({.side = side, .flags = 1, .width = 1, .height = 1, .payload_bytes = 3}) + "abc";
    }

    const std::string small_pair = pixel(0) + pixel(1);
    std::string frames;
    std::string http;
    std::string modbus;
    std::optional<Client> watcher;
    std::deque<Client> clients;
};

TEST_F(RunningOutOfDescriptors, LeavesRoomForCamerasThePlcAndFrameFiles) {
    fill(http, "HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n", "503");
    fill(results, "STATUS\n", "busy");

    std::array cameras{Client(frames), Client(frames)};
    cameras[0].send_stone(1, front, 9);
    cameras[1].send_stone(1, back, 9, true);
    EXPECT_EQ(brief(cameras[1].next()), "1 accept 180");
    // The request's id is the newline that ends the reply's first line.
    const std::string read_a_register("P\n\0\0\0\6\1\4\0\0\0\1", 12);
    for (int plc = 0; plc < 2; ++plc) EXPECT_EQ(join(modbus, read_a_register), "P");

    fill(frames, small_pair, "busy");
    for (int burst = 0; burst < 200; ++burst) clients.emplace_back(results);
    drop_pair("file", 9);
    Json result = watcher->next();
    while (result.at("lane") != "main") result = watcher->next();
    EXPECT_EQ(brief(result), "file accept 180");
}

TEST_F(RunningOutOfDescriptors, MakesAnIdleClientGiveWay) {
    ASSERT_THAT(join(frames, small_pair), HasSubstr("decision"));
    ASSERT_THAT(join(results, "STATUS\n"), HasSubstr("running"));
    fill(results, "STATUS\n", "busy");
    fill(frames, small_pair, "busy");
    const auto await_a_place = [](const std::string& address, const std::string& request) {
        await("a place", [&] {
            Client client(address);
            client.write(request);
            return client.next().value("error", "") != "busy";
        });
    };
    await_a_place(frames, small_pair);
    EXPECT_TRUE(clients[0].next().is_null());
    await_a_place(results, "STATUS\n");
    EXPECT_TRUE(clients[1].next().is_null());
}

TEST_F(FrameSocket, AResultPastTheDeadlineIsLate) {
    start_with("listen: '127.0.0.1:0', deadline_ms: 1000");
    Client client = sender();
    client.send_stone(1, front, 9, true);
    client.send_pair(2, 9, true);
    EXPECT_FALSE(client.next().contains("late"));
    await("the deadline to pass", [&] { return Client(results).ask("LATEST").at("age_ms") > 1000; });
    client.send_stone(1, back, 9);
    EXPECT_EQ(client.next().at("late"), true);
    EXPECT_EQ(lane_status().at("late"), 1);
}

TEST_F(FrameSocket, TwelveLanesEachUseTheirOwnRecipeOnOneDevice) {
    std::string yaml =
        "backend: opencl\ndevice_timeout_ms: 60000\nresults: {listen: '127.0.0.1:0'}\nlanes:\n";
    for (int lane = 0; lane < 12; ++lane) {
        folder.write(
            fmt::format("{}.yaml", lane),
            fmt::format("cube: cube.csv\npresence: {{span_above: 2}}\naccept: {{min_sum: {}}}", 100 * lane));
        yaml += fmt::format(
            "- {{name: chute{0}, recipe: {0}.yaml, listen: '127.0.0.1:0', pair_timeout_ms: 600000}}\n", lane);
    }
    write_file(config, yaml);
    start();
    const Client broken = sender(0);
    broken.write(text_of(stone_header(1, front)) + "half");
    std::vector<std::jthread> cameras;
    for (std::size_t lane = 1; lane < 12; ++lane) {
        cameras.emplace_back([lane, client = sender(lane)]() mutable {
            for (std::uint64_t id = 0; id < 50; ++id) client.send_pair(id, 25, true);
            for (const Json& result : client.next(50)) {
                EXPECT_EQ(result.at("decision"), lane <= 5 ? "accept" : "reject");
            }
        });
    }
    cameras.clear();
    EXPECT_EQ(status().at("seq"), 550);
}

TEST_F(FrameSocket, SharedBuffersComeBackAndUnsealedOnesAreRefused) {
    start_with("listen: 'unix:frames.sock', archive: {every: 1, reserve_mb: 0}");
    EXPECT_THAT(briefs(run({EXAMPLE_GRABBER, folder / "frames.sock"}).lines()),
                ElementsAre("1 empty 0", "2 reject 0", "3 empty 0"));

    Client client = sender();
    client.write(text_of(FrameHeader{.flags = 2, .width = 1, .height = 1, .payload_bytes = 3}) +
                 std::string("\7\0\0\0", 4));
    EXPECT_THAT(briefs(client.next(2)),
                ElementsAre(HasSubstr("buffer 7 was never offered"), R"({"free":7})"));
    const Outcome unsealed = run({"python3", "-c", R"(import os, socket, sys
s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); memory = os.memfd_create("x"); os.ftruncate(memory, 99)
socket.send_fds(s, [b"ORSF\1\0\x80" + bytes(25)], [memory]); print(s.recv(999)))",
                                  folder / "frames.sock"});
    EXPECT_THAT(unsealed.out, HasSubstr("F_SEAL_SHRINK"));
}

TEST_F(FrameSocket, SendAndSimulateStreamAndPrintResults) {
    drop_pair("5", 9);
    drop_pair("7", 2);
    start_with(listening);
    const std::string address = lane_status().at("source");
    const Outcome sent = oresight({"send", folder / "in", "--connect", address});
    EXPECT_EQ(sent.status, 0);
    EXPECT_THAT(briefs(sent.lines()), ElementsAre("5 accept 180", "7 reject 40"));
    EXPECT_THAT(briefs(oresight({"simulate", "--connect", address, "--pairs", "2", "--first-id", "3",
                                 "--size", "320x240"})
                           .lines()),
                ElementsAre("3 reject 0", "4 empty 0"));
    EXPECT_EQ(brief(oresight({"query", "--connect", results, "get", "main", "7"}).lines().at(0)),
              "7 reject 40");
}

TEST_F(FrameSocket, ThePythonExamplesInTheDocsWork) {
    start_with(listening);
    const auto example = [&](const std::string& page, const std::string& usual_port,
                             const std::string& address) {
        const std::string text = content_of(Path(SOURCE_FOLDER) / "docs" / page);
        std::string code = text.substr(text.find("```python\n") + 10);
        code.erase(code.find("```"));
        return Words{"python3", "-u", "-c",
                     code.replace(code.find(usual_port), 4, address.substr(address.find(':') + 1))};
    };
    const Process listener(example("results.md", "7450", results));
    EXPECT_THAT(run(example("frame-socket.md", "7451", lane_status().at("source"))).out, HasSubstr("reject"));
    await("the subscriber's line", [&] { return listener.out() == "main 17 reject\n"; });
}

TEST_F(ResultsPort, AnswersAllFiveRequests) {
    start_with(listening);
    Client client(results);
    EXPECT_EQ(client.ask("LATEST").at("error"), "not_found");
    Client camera = sender();
    for (const int ore : {2, 3, 9}) camera.send_pair(ore == 3 ? 2 : 1, ore, true);
    const std::vector<Json> published = camera.next(3);

    Json latest = client.ask("latest main\r");
    EXPECT_EQ(latest.erase("age_ms"), 1);
    EXPECT_EQ(latest, published[2]);
    EXPECT_EQ(brief(client.ask("GET main 1")), "1 accept 180");
    EXPECT_EQ(client.ask("GET other 1").at("error"), "not_found");
    client.write("SINCE 0 2\nSINCE 2\nSINCE 3\n");
    const auto end = [](int next) { return Json{{"end", true}, {"next", next}}; };
    EXPECT_THAT(client.next(6),
                ElementsAre(published[0], published[1], end(2), published[2], end(3), end(3)));
    for (const char* bad : {"SINCE", "SINCE -1", "SINCE 1 2 3", "SUBSCRIBE x", "GET main", "DELETE"}) {
        EXPECT_EQ(client.ask(bad).at("error"), "bad_request");
    }
    EXPECT_EQ(client.ask("SUBSCRIBE 4").at("error"), "unknown_seq");
    EXPECT_EQ(client.ask("SINCE 4"), end(3));
    EXPECT_EQ(client.ask(std::string(100'000, 'x')).at("error"), "too_long");

    EXPECT_EQ(client.ask("SUBSCRIBE\nSTATUS").at("lanes").at(0).at("reject"), 2);
    client.finish_sending();
    camera.send_pair(4, 2);
    EXPECT_EQ(client.next().at("seq"), 4);
}

TEST_F(ResultsPort, ASubscriberThatDoesNotReadDelaysNoOneAndCatchesUp) {
    constexpr int pairs = 40'000;
    start_with(listening);
    Client slow = subscriber();
    Client quick = subscriber();
    const std::jthread camera([client = sender()] {
        for (std::uint64_t frame = 0; frame < std::uint64_t{2} * pairs; ++frame) {
            client.send_frame(
                {.side = static_cast<std::uint8_t>(frame % 2), .id = frame / 2, .width = 1, .height = 1},
                "abc");
        }
    });
    for (Client* client : {&quick, &slow}) {
        for (int seq = 1; seq <= pairs; ++seq) ASSERT_EQ(client->next().at("seq"), seq);
    }
}

TEST_F(ResultsPort, BoundsItsConnectionsAndTheirIdleTime) {
    start_with(listening,
               "backend: cpu\nresults: {listen: '127.0.0.1:0', max_connections: 2, idle_timeout_s: 2}");
    Client subscribed = subscriber();
    Client idle(results);
    EXPECT_EQ(Client(results).next().at("error"), "busy");
    EXPECT_TRUE(idle.next().is_null());
    EXPECT_EQ(subscribed.ask("STATUS").at("state"), "running");
}

TEST_F(ResultsPort, ServesOnlyTheAllowedNetworks) {
    start_with("listen: '127.0.0.1:0', allow: [127.0.0.2]",
               "backend: cpu\nresults: {listen: '127.0.0.1:0', allow: [127.0.0.0/30]}");
    EXPECT_EQ(sender().next().at("error"), "forbidden");
    const Outcome outsider =
        run({"python3", "-c",
             "import socket, sys; print(socket.create_connection(sys.argv[1].split(':'), 9, ('127.0.0.4', "
             "0)).recv(999))",
             results});
    EXPECT_THAT(outsider.out, HasSubstr("forbidden"));
}

}  // namespace
}  // namespace oresight::test
