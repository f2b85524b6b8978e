// A pair of properties also serves as the index of its first: a session's events, a page's elements, a tree's labels.
CREATE CONSTRAINT highstreet_user IF NOT EXISTS FOR (user:User) REQUIRE user.key IS UNIQUE;
CREATE CONSTRAINT highstreet_page IF NOT EXISTS FOR (page:Page) REQUIRE page.key IS UNIQUE;
CREATE CONSTRAINT highstreet_event IF NOT EXISTS FOR (event:Event) REQUIRE (event.session, event.key) IS UNIQUE;
CREATE CONSTRAINT highstreet_element IF NOT EXISTS FOR (element:Element) REQUIRE (element.page, element.key) IS UNIQUE;
CREATE CONSTRAINT highstreet_page_label IF NOT EXISTS FOR (label:PageLabel) REQUIRE label.key IS UNIQUE;
CREATE CONSTRAINT highstreet_element_label IF NOT EXISTS FOR (label:ElementLabel) REQUIRE (label.tree, label.key) IS UNIQUE;
CREATE CONSTRAINT highstreet_format IF NOT EXISTS FOR (format:HighstreetFormat) REQUIRE format.store IS UNIQUE;
