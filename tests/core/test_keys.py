from highstreet_core.keys import hex_key_of, key_of, page_key, session_key, user_key


def test_stored_keys_never_change_between_releases():
    assert (key_of("a", "b"), hex_key_of("a", "b")) == (6962042184347652832, "609e247aed5392e0")
    assert user_key("shop", "ann") == 5298783107362703542
    assert session_key("shop", "ann", "s1") == -5077134285921728887
    assert page_key("shop", "shop.example/") == 2168230322045187877
