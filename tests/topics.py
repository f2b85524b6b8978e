from contextlib import suppress

from kafka.errors import UnknownTopicOrPartitionError

from highstreet_ingestion.topic import open_admin


def delete_topic(settings):
    with open_admin(settings) as admin, suppress(UnknownTopicOrPartitionError):
        admin.delete_topics([settings.kafka_topic])
