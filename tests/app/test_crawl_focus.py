from benchmarks.crawl_focus import compare


def test_the_focused_crawl_needs_at_most_half_the_requests_of_breadth_first(tmp_path):
    focused, breadth_first = compare(100, tmp_path)
    assert focused <= breadth_first / 2
