/* The parts of the viewer that need neither a socket nor a device. */
#include "support/support.h"
#include "viewer/access.h"
#include "viewer/paint.h"
#include "viewer/tasks.h"

#include <string.h>

static bool admits(const access_rules *rules, http_request request)
{
    http_reply reply = {0};
    request.path = request.path ? request.path : "/abcd/status";
    bool is_admitted = access_check(rules, &request, &reply);
    text_free(&reply.body);
    return is_admitted;
}

static void only_own_hosts_are_served(void **state)
{
    (void)state;
    static const char *const own[] = {"localhost", "LOCALHOST:9000", "127.0.0.1:6683", "[::1]:1"};
    static const char *const others[] = {NULL,
                                         "",
                                         "example.test",
                                         "localhost.example.test",
                                         "127.0.0.1.example.test",
                                         "localhost:80@example.test",
                                         "[::1",
                                         "[::1]x",
                                         "192.0.2.1",
                                         "machine"};
    const access_rules rules = {"abcd", "machine", .is_local = true};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        assert_true(admits(&rules, (http_request){.host = own[i]}));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(admits(&rules, (http_request){.host = others[i]}));
}

static void other_sites_are_refused(void **state)
{
    (void)state;
    static const char *const others[] = {"null", "http://localhost", "http://localhost:81",
                                         "http://example.test:80", ""};
    const access_rules rules = {"abcd", .is_local = true};
    const char *host = "localhost:80";
    assert_true(admits(&rules, (http_request){.host = host, .origin = "http://localhost:80"}));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(admits(&rules, (http_request){.host = host, .origin = others[i]}));
    assert_false(admits(&rules, (http_request){.host = host, .fetch_site = "same-site"}));
    assert_true(admits(&rules, (http_request){.path = "/abcd/", host, .fetch_site = "cross-site"}));
}

static void tokens_are_fresh_and_must_be_whole(void **state)
{
    (void)state;
    access_rules first;
    access_rules second;
    assert_ok(access_rules_create(&first, "127.0.0.1", &test_error));
    assert_ok(access_rules_create(&second, "0.0.0.0", &test_error));
    assert_int_equal(strlen(first.token), 32);
    assert_string_not_equal(first.token, second.token);

    const access_rules rules = {"abcd", "machine", .is_local = false};
    static const char *const wrong[] = {"", "/", "/abcd", "/abc/", "/abcde/", "/abce/", "xabcd/"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(admits(&rules, (http_request){.path = wrong[i], "192.0.2.1"}));
    assert_true(admits(&rules, (http_request){.path = "/abcd/", "192.0.2.1:80"}));
    assert_true(admits(&rules, (http_request){.path = "/abcd/", "machine"}));
    assert_false(admits(&rules, (http_request){.path = "/abcd/", "example.test"}));
}

static bool order_with(const char *name, const char *value, frame_request *order)
{
    http_request request = {.parameters = {{name, value}}, .parameter_count = 1};
    return query_check_names(&request, FRAME_PARAMETERS, &test_error) &&
           query_frame(&request, order, &test_error);
}

static void cameras_keep_their_precision(void **state)
{
    (void)state;
    frame_request order;
    assert_ok(order_with("pose", "0,0,1,6378137.001,1,0,0,-2,0,1,0,3", &order));
    assert_close(order.cam.position.x, 6378137.001, 0);
    assert_close(order.cam.right.y, 1, 0);
    assert_close(order.cam.forward.x, 1, 0);
    assert_ok(order_with("fov", "90", &order));
    assert_close(order.cam.fy, 240, 1e-9);
}

static void bad_parameters_are_named(void **state)
{
    (void)state;
    static const char *const bad[][2] = {
        {"width", "0"},
        {"height", "4097"},
        {"width", "1.5"},
        {"widt", "1"},
        {"width height", "1"},
        {"fov", "180"},
        {"lens", "0,1,1,1"},
        {"lens", "1,1,1"},
        {"lens", "1,1,1,nan"},
        {"crop", "0,0,0,1,1,1,45"},
        {"mode", ""},
        {"quality", "0"},
        {"background", "teal"},
        {"pose", "1,0,0,0,0,1,0,0,0,0,-1,0"},
        {"pose", "1,0,0,1e300,0,1,0,0,0,0,1,0"},
        {"pose", "1,0,0,0,0,1,0,0,0,0,1,0,0"},
    };
    frame_request order;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refused(order_with(bad[i][0], bad[i][1], &order), MOTE_ERROR_USAGE, bad[i][0]);
}

typedef struct caller {
    task_queue *queue;
    device_task task;
    thread *waiter;
} caller;

static bool succeed(viewed_scene *shown, void *user, mote_error *err)
{
    (void)shown, (void)user, (void)err;
    return true;
}

static void submit(void *user)
{
    caller *self = user;
    task_queue_submit(self->queue, &self->task);
}

static bool is_queued(const task_queue *queue, const device_task *task)
{
    const device_task *at = queue->first;
    while (at && at != task)
        at = at->next;
    return at;
}

static void start_caller(caller *self, task_queue *queue, int64_t client)
{
    *self = (caller){queue, .task = {succeed, .client = client}};
    assert_ok(self->waiter = thread_start(submit, self, &test_error));
    monitor_enter(queue->guard);
    while (!is_queued(queue, &self->task))
        monitor_wait(queue->guard);
    monitor_leave(queue->guard);
}

static void tasks_go_stale_and_results_are_few(void **state)
{
    (void)state;
    static const int64_t clients[] = {7, 0, 0, 8, 7};
    static const task_state ends[] = {TASK_STALE, TASK_DONE, TASK_DONE, TASK_ABANDONED, TASK_DONE};
    task_queue queue = {.guard = monitor_create(&test_error)};
    caller callers[COUNT_OF(clients)];
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        start_caller(&callers[i], &queue, clients[i]);
    for (size_t i = 0; i < 2; i++)
        assert_true(task_queue_await(&queue, 0) && task_queue_run_one(&queue, NULL));
    assert_false(task_queue_await(&queue, 0));
    task_queue_release(&queue);
    assert_true(task_queue_await(&queue, 0) && task_queue_run_one(&queue, NULL));
    task_queue_set_closed(&queue, true);
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        thread_join(&callers[i].waiter);
        assert_int_equal(callers[i].task.state, ends[i]);
    }
    assert_int_equal(task_queue_submit(&queue, &callers[0].task), TASK_ABANDONED);
    monitor_destroy(&queue.guard);
}

static image paint_row(const float *depths, const float *alphas, uint32_t count,
                       const frame_request *order, depth_range *range)
{
    drawn_frame drawn = {0};
    image picture;
    assert_ok(frame_resize(&drawn, count, 1, count, &test_error));
    memcpy(frame_row(&drawn, PLANE_DEPTH, 0), depths, count * sizeof *depths);
    memcpy(frame_row(&drawn, PLANE_ALPHA, 0), alphas, count * sizeof *alphas);
    assert_ok(paint_frame(&drawn, order, &picture, range, &test_error));
    frame_free(&drawn);
    return picture;
}

static void depth_runs_from_light_to_dark(void **state)
{
    (void)state;
    static const uint8_t expected[] = {255, 240, 190, 255, 14, 16, 42, 255, 0, 0, 0, 255};
    depth_range range;
    image picture =
        paint_row((float[]){2, 4, 0}, (float[]){1, 0.5F, 0}, 3,
                  &(frame_request){{.width = 3, .height = 1}, .mode = FRAME_DEPTH}, &range);
    assert_close(range.near, 2, 0);
    assert_close(range.far, 8, 0);
    assert_memory_equal(picture.pixels, expected, sizeof expected);
    image_free(&picture);
}

static void a_shrunken_frame_is_enlarged(void **state)
{
    (void)state;
    static const uint8_t expected[] = {0, 64, 191, 255};
    image picture =
        paint_row((float[]){0, 0}, (float[]){0, 1}, 2,
                  &(frame_request){{.width = 4, .height = 2}, .mode = FRAME_ALPHA}, NULL);
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(picture.pixels[4 * i], expected[i % 4]);
    image_free(&picture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_own_hosts_are_served),
        cmocka_unit_test(other_sites_are_refused),
        cmocka_unit_test(tokens_are_fresh_and_must_be_whole),
        cmocka_unit_test(cameras_keep_their_precision),
        cmocka_unit_test(bad_parameters_are_named),
        cmocka_unit_test(tasks_go_stale_and_results_are_few),
        cmocka_unit_test(depth_runs_from_light_to_dark),
        cmocka_unit_test(a_shrunken_frame_is_enlarged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
