-- Fisher's exact test, one-sided: how likely so few of all the conversions would come afterwards by chance.
CREATE MACRO chance_of_drop(hits_before, trials_before, hits_after, trials_after) AS
least(1, list_sum(list_transform(
    range(greatest(0, hits_before + hits_after - trials_before), hits_after + 1),
    lambda hits: exp(
        log_choose(trials_after, hits) + log_choose(trials_before, hits_before + hits_after - hits)
        - log_choose(trials_before + trials_after, hits_before + hits_after)
    )
)))
