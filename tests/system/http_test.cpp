#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

class Http : public Line {
protected:
    void start_page(const std::string& lane = watching, const std::string& keys = "") {
        start_with(lane, fmt::format("backend: cpu\nhttp: {{listen: '127.0.0.1:0', {}}}", keys));
        site = "http://" + address_of("http");
    }
    void await_pairs(int pairs) {
        await("the results", [&] { return status().at("seq") == pairs; });
    }
    Words listed(const std::string& path) { return briefs(fetch(site + path).json().at("results")); }

    std::string site;
};

TEST_F(Http, ResultsCanBeFilteredPagedAndDownloaded) {
    start_page();
    int pairs = 0;
    for (const auto& [name, ore] : {std::pair("1", 9), {"=2+2", 2}, {"a b&c", 8}, {"4", 3}}) {
        drop_pair(name, ore);
        await_pairs(++pairs);
    }
    EXPECT_THAT(listed("/api/results?lane=main&limit=2"), ElementsAre("4 reject 60", "a b&c accept 160"));
    EXPECT_EQ(fetch(site + "/api/results?lane=main&limit=2").json().at("before"), 3);
    EXPECT_THAT(listed("/api/results?lane=main&before=3"), ElementsAre("=2+2 reject 40", "1 accept 180"));
    EXPECT_THAT(listed("/api/results?lane=main&decision=accept&frame=a+b%26"),
                ElementsAre("a b&c accept 160"));

    const std::string exported = oresight({"export", "--config", config}).out;
    EXPECT_THAT(exported, HasSubstr(",'=2+2,"));
    for (const char* version : {"--http1.0", "--http1.1"}) {
        EXPECT_EQ(fetch(site + "/api/results.csv", {version}).body, exported);
    }
    EXPECT_EQ(std::ranges::count(fetch(site + "/api/results.csv?decision=reject").body, '\n'), 3);
    EXPECT_EQ(std::ranges::count(fetch(site + "/api/results.csv?to=2001-01-01").body, '\n'), 1);
    EXPECT_EQ(fetch(site + "/api/trend?lane=main").json().at("sums"), Json({180, 40, 160, 60}));
}

TEST_F(Http, ASearchGoesBothWaysAndAlsoThroughTheArchive) {
    start_page(listening + ", archive: {keep: reject}"s);
    const Client camera = sender();
    for (std::uint64_t id = 1; id <= 6; ++id) camera.send_pair(id, 1 + static_cast<int>(id));
    await("the evidence", [&] { return lane_status().at("archive").at("saved") == 3; });
    await_pairs(6);
    EXPECT_THAT(listed("/api/results?lane=main&after=4"), ElementsAre("6 accept 140", "5 accept 120"));
    const Json upward = fetch(site + "/api/results?lane=main&after=1&oldest_first=1&limit=2").json();
    EXPECT_THAT(briefs(upward.at("results")), ElementsAre("2 reject 60", "3 reject 80"));
    EXPECT_EQ(upward.at("after"), 3);
    EXPECT_THAT(listed("/api/evidence?lane=main&frame=2"), ElementsAre("2 reject 60"));
    EXPECT_THAT(listed("/api/evidence?lane=main&decision=accept"), ElementsAre());
    EXPECT_EQ(fetch(site + "/api/archive?lane=main&has=3,4,x").json().at("has"), Json({3}));
    EXPECT_EQ(fetch(site + "/api/evidence.csv?lane=main").body,
              fetch(site + "/api/results.csv?decision=reject").body);
}

TEST_F(Http, ADownloadIsChunkedAndLeavesItsConnectionUsable) {
    start_page(listening);
    const Client camera = sender();
    for (std::uint64_t id = 1; id <= 3000; ++id) camera.send_pair(id, 9);
    await_pairs(3000);
    const std::string url = site + "/api/results.csv";
    const Outcome twice = run({"curl", "--silent", "--noproxy", "*", "--write-out",
                               "%header{transfer-encoding} %{num_connects}\n", url, url});
    const std::string exported = oresight({"export", "--config", config}).out;
    EXPECT_EQ(twice.status, 0);
    EXPECT_TRUE(twice.out == exported + "chunked 1\n" + exported + "chunked 0\n");
}

TEST_F(Http, MistakesAndOtherSitesAreRefused) {
    start_page(watching, "hosts: Sorter.Plant.Example");
    const auto status_of = [&](const std::string& path, const Words& options = {}) {
        return fetch(site + path, options).status;
    };
    for (const char* path :
         {"/api/results", "/api/results?lane=main&limit=x", "/api/results.csv?from=monday", "/%zz"}) {
        EXPECT_EQ(status_of(path), 400) << path;
    }
    for (const char* path :
         {"/etc/passwd", "/api/trend?lane=other", "/api/pictures?lane=main", "/api/evidence?lane=main"}) {
        EXPECT_EQ(status_of(path), 404) << path;
    }
    EXPECT_EQ(status_of("/api/status", {"--data", "x"}), 405);
    EXPECT_EQ(status_of("/" + std::string(20'000, 'a')), 431);
    EXPECT_EQ(status_of("/api/results.csv", {"--head"}), 200);
    for (const char* header : {"Host: elsewhere.test", "Origin: http://elsewhere.test", "Origin: null",
                               "Sec-Fetch-Site: cross-site"}) {
        EXPECT_EQ(status_of("/api/status", {"--header", header}), 403) << header;
    }
    for (const char* header : {"Host: sorter.plant.example:80", "Host: localhost", "Host: [::1]:7452"}) {
        EXPECT_EQ(status_of("/api/status", {"--header", header}), 200) << header;
    }

    start_page(watching, "allow: 192.0.2.1");
    EXPECT_EQ(Client(address_of("http")).receive_line(), "HTTP/1.1 403 Forbidden\r");
}

TEST_F(Http, HealthAndMetricsFollowTheCameras) {
    start_page(listening);
    const Client half_a_request(address_of("http"));
    half_a_request.write("GET /hea");
    EXPECT_EQ(fetch(site + "/healthz").status, 200);
    Client client = sender();
    for (std::uint64_t id = 1; id <= 40; ++id) client.send_pair(id, 9, true);
    client.next(40);

    const Page health = fetch(site + "/healthz");
    EXPECT_EQ(health.status, 503);
    EXPECT_EQ(health.json().at("not_ready").at("main"), "camera_frozen");
    const std::string metrics = fetch(site + "/metrics").body;
    for (const char* line :
         {R"(results_total{lane="main",decision="accept"} 40)", R"(latency_seconds_count{lane="main"} 40)",
          R"(alarm{name="camera_frozen",lane="main"} 1)", R"(lane_ready{lane="main"} 0)",
          "state_free_bytes "}) {
        EXPECT_THAT(metrics, HasSubstr(std::string("\noresight_") + line));
    }
    const Outcome check =
        run({"sh", "-c", "promtool check metrics <\"$0\"", folder.write("metrics", metrics)});
    EXPECT_EQ(check.status, 0) << check.err;
}

TEST(AlertRules, FireAsTheirTestsSay) {
    const Outcome outcome =
        run({"promtool", "test", "rules", SOURCE_FOLDER "/tests/system/alerts_test.yaml"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

}  // namespace
}  // namespace oresight::test
