<?php
// A shop's page whose visits do its scheduled work. jobs.yaml says how to try it.

// The page does not wait: the tick decides for itself whether it is needed, and then detaches.
register_shutdown_function(function () {
    $tick = ['duly', 'tick', '--page', '--detach', '--store', dirname(__DIR__) . '/duly.db'];
    exec(implode(' ', array_map('escapeshellarg', $tick)) . ' >/dev/null &');
});
?>
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Example Shop</title>
<h1>Example Shop</h1>
<?php if (is_file(__DIR__ . '/feed.csv')): ?>
<p>The <a href="feed.csv">product feed</a> is ready.</p>
<?php else: ?>
<p>The product feed is being written, a chunk with each visit.</p>
<?php endif ?>
</html>
