"""Browser tests that cannot run against the static site, besides those that ask for a server by name."""

SERVER_ONLY = {
    # They delay, cut or watch the network, which the site does not use.
    "test_an_older_state_does_not_move_a_control_back",
    "test_the_socket_is_cut_fifteen_times_and_each_command_applies_once",
    "test_the_curve_fills_its_axis_while_a_wider_one_is_on_its_way",
    "test_it_says_when_it_is_preparing_and_remembers_a_press_of_play",
    "test_nothing_edits_a_run_whose_settings_have_not_arrived",
    "test_the_next_scenes_stream_is_open_before_the_key_is_pressed",
    # Snapshots and commands are for other people and programs.
    "test_a_shared_link_opens_as_the_visitors_own_copy",
    "test_the_export_dialog_gives_commands",
    "test_a_snapshot_is_made_only_on_request_and_can_be_withdrawn",
}
